"""A replay of parallel branches takes the course that the first execution took."""

import asyncio
import itertools
import random

import pytest

from runtime import recorded, step, workflow
from tests.runtime.helpers import JsonHost, answering_yes, asked, confirm, of_type, turns, warning_codes


@pytest.mark.parametrize("seed", range(60))
async def test_branches_interleave_on_replay_as_they_first_did(seed):
    chance, finished = random.Random(seed), []
    plans = [chance.choices(["step", "question", "both"], k=chance.randint(1, 4)) for _ in range(4)]
    workers = chance.randint(2, 4)

    @step
    async def fetch(key, seen):
        await turns(chance.randrange(40))
        finished.append(key)

    @step
    async def both(key, seen):
        await asyncio.gather(fetch(key, seen), confirm(key))

    @workflow
    async def job(_):
        seen, unstarted = [], enumerate(plans)
        actions = {"step": fetch, "both": both, "question": lambda *about: confirm(about)}

        async def work():
            for number, plan in unstarted:
                for position, action in enumerate(plan):
                    await actions[action](key := f"{number}.{position}", seen.copy())
                    seen.append(key)

        await asyncio.gather(*(work() for _ in range(workers)))
        await confirm(seen)
        return len(seen)

    host = JsonHost()
    await job.build().drive(host, 1)
    while requests := host.requests:
        answered = chance.sample(requests, chance.randint(1, len(requests)))
        host = host.restarted({each.request_id: True for each in answered})
        await job.build().drive(host)
    assert host.outputs == [sum(map(len, plans))]
    assert len(finished) == len(set(finished))
    assert not of_type(host.events, "request_withdrawn")


@pytest.mark.parametrize("loser_finishes", [True, False])
async def test_race_keeps_its_winner(loser_finishes):
    started = []

    @step
    async def quote(supplier, delay):
        started.append(supplier)
        await turns(delay)
        return supplier

    @workflow
    async def job(_):
        slow, fast = asyncio.create_task(quote("slow", 50)), asyncio.create_task(quote("fast", 1))
        done, _ = await asyncio.wait([slow, fast], return_when=asyncio.FIRST_COMPLETED)
        if not loser_finishes:
            slow.cancel()
        await confirm()
        return sorted(task.result() for task in done)

    assert (await answering_yes(job)).outputs == [["fast"]]
    assert started == ["slow", "fast"]


async def test_identical_call_leaves_a_branch_its_own_result():
    numbers = itertools.count(1)

    @step
    async def ticket():
        return next(numbers)

    @workflow
    async def job(_):
        async def late():
            await confirm()
            return await ticket()

        async def early():
            number = await ticket()
            await confirm(number)
            return number

        return await asyncio.gather(late(), early())

    assert (await answering_yes(job)).outputs == [[2, 1]]


async def test_recorded_call_with_opaque_arguments_keeps_to_its_branch():
    @workflow
    async def job(_):
        async def look_up(name):
            await (confirm() if name == "late" else turns(200))
            return await recorded("balance", object(), lambda: asyncio.sleep(0, name))

        return await asyncio.gather(look_up("late"), look_up("early"))

    assert (await answering_yes(job)).outputs == [["late", "early"]]


async def test_step_that_ran_again_with_other_arguments_is_reported():
    keys = itertools.count()

    @step
    async def pay(key):
        return key

    @workflow
    async def job(_):
        await pay(next(keys))
        await confirm()

    host = await answering_yes(job)
    assert warning_codes(host.events) == ["RepeatedCall"]
    assert of_type(host.events, "warning")[0].executor_id == "pay"


@pytest.mark.usefixtures("short_grace")
async def test_pause_waits_for_a_step_that_queues_behind_another_run():
    shared_limit, effects = asyncio.Semaphore(0), []

    @step
    async def charge_and_notify():
        effects.append("charged")
        asyncio.get_running_loop().call_later(0.1, shared_limit.release)
        async with shared_limit:
            effects.append("notified")

    @workflow
    async def job(_):
        await asyncio.gather(confirm(), charge_and_notify())

    await answering_yes(job)
    assert effects == ["charged", "notified"]


@pytest.mark.usefixtures("short_grace")
async def test_pause_gives_up_on_a_lock_that_is_never_released(monkeypatch):
    monkeypatch.setattr("runtime.replay.activity.LOCK_PATIENCE", 0.05)

    @step
    async def queue():
        await asyncio.Semaphore(0).acquire()

    @workflow
    async def job(_):
        await asyncio.gather(confirm(), queue())

    assert asked(await job.build().run(1)) == {"auto::0": "Go on?"}


if hasattr(asyncio, "eager_task_factory"):  # from Python 3.12

    async def test_stream_loses_nothing_when_tasks_are_eager():
        @workflow
        async def job(message):
            return message

        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        assert [event.data async for event in job.build().run(1, stream=True) if event.type == "output"] == [1]


async def test_first_answer_keeps_its_win_when_the_other_comes_later():
    @workflow
    async def job(_, ctx):
        reviews = [asyncio.create_task(ctx.request_info(name, str, name)) for name in ("legal", "sales")]
        done, _ = await asyncio.wait(reviews, return_when=asyncio.FIRST_COMPLETED)
        first = [task.result() for task in done]
        await asyncio.gather(*reviews)
        return first

    instance = job.build()
    await instance.run(1)
    await instance.run(responses={"sales": "yes"})
    assert (await instance.run(responses={"legal": "no"})).get_outputs() == [["yes"]]
