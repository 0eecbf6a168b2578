import asyncio
from itertools import permutations

import pytest
from pydantic import BaseModel

from runtime import Content, ReplayMismatchError, WorkflowRunState, get_run_context, step, workflow
from tests.runtime.helpers import asked, latest, of_type, turns


async def ask(data, response_type=str, request_id=None):
    return await get_run_context().request_info(data, response_type, request_id)


@workflow
async def two_questions(_):
    return await ask("first") + await ask("second")


async def test_answers_accumulate_across_restarts(storage):
    assert asked(await two_questions.build(storage).run(1)) == {"auto::0": "first"}
    for responses, pending in [({"auto::0": "a"}, {"auto::1": "second"}), ({"auto::1": "b"}, {})]:
        checkpoint_id = await latest(storage, "two_questions")
        result = await two_questions.build(storage).run(checkpoint_id=checkpoint_id, responses=responses)
        assert asked(result) == pending
    assert result.text == "ab"


async def test_resent_answer_is_tolerated_but_cannot_be_changed():
    instance = two_questions.build()
    await instance.run(1)
    await instance.run(responses={"auto::0": "a"})
    for wrong, complaint in [
        ({"auto::0": "z", "auto::1": "b"}, "different answer"),
        ({"auto::0": "a"}, "no pending request"),
        ({"auto::1": "b", "nobody": "c"}, "nobody"),
        ({"auto::1": 5}, "Expected str, got int"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            await instance.run(responses=wrong)
    assert (await instance.run(responses={"auto::0": "a", "auto::1": "b"})).text == "ab"


class Score(BaseModel):
    points: int


@pytest.mark.parametrize(
    ("response_type", "given", "expected"),
    [
        (Score, {"points": 2}, Score(points=2)),
        (Content, "hi", Content.from_text("hi")),
        (float, 2, 2.0),
        (Score, None, None),
    ],
)
async def test_answer_is_coerced(response_type, given, expected, caplog):
    @workflow
    async def job(_):
        return repr(await ask("?", response_type))

    instance = job.build()
    await instance.run(1)
    assert (await instance.run(responses={"auto::0": given})).text == repr(expected)
    assert ("is None" in caplog.text) == (given is None)


async def test_resent_answer_may_come_as_json_again():
    @workflow
    async def job(_):
        return await ask("scores?", dict[str, list[Score]]), await ask("sure?")

    instance, first = job.build(), {"auto::0": {"a": [{"points": 1}]}}
    await instance.run(1)
    await instance.run(responses=first)
    assert (await instance.run(responses={**first, "auto::1": "y"})).get_outputs() == [({"a": [Score(points=1)]}, "y")]


async def test_pause_is_invisible_to_the_function():
    noticed = []

    @step
    async def undo():
        noticed.append("undo")

    @workflow
    async def job(_):
        try:
            noticed.extend(await asyncio.gather(ask("?"), return_exceptions=True))
        except Exception as error:
            noticed.append(error)
        finally:
            await undo()

    result = await job.build().run(1)
    assert (result.get_final_state(), noticed) == (WorkflowRunState.IDLE_WITH_PENDING_REQUESTS, [])
    assert asyncio.current_task().cancelling() == 0


async def test_step_that_asks_restarts_without_failing():
    @step
    async def review(text):
        return await ask(text)

    @workflow
    async def job(_):
        return [await review("same"), await review("same")]

    instance = job.build()
    assert of_type(await instance.run(1), "executor_failed") == []
    assert asked(await instance.run(responses={"auto::0": "a"})) == {"auto::1": "same"}
    assert (await instance.run(responses={"auto::1": "b"})).get_outputs() == [["a", "b"]]


@pytest.mark.parametrize("request_id", [None, "review"])
async def test_each_lap_of_a_loop_gets_its_own_answer(request_id):
    @workflow
    async def job(_):
        return [await ask("again?", request_id=request_id) for _ in range(3)]

    instance = job.build()
    result = await instance.run(1)
    for answer in "abc":
        (pending,) = asked(result)
        result = await instance.run(responses={pending: answer})
    assert result.get_outputs() == [["a", "b", "c"]]


async def test_one_id_cannot_be_pending_twice():
    @workflow
    async def job(_):
        await asyncio.gather(ask("a", request_id="x"), ask("b", request_id="x"))

    with pytest.raises(ValueError, match="already waiting"):
        await job.build().run(1)


async def with_gather(coroutines):
    return await asyncio.gather(*coroutines)


async def with_task_group(coroutines):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(coroutine) for coroutine in coroutines]
    return [task.result() for task in tasks]


@pytest.mark.parametrize("together", [with_gather, with_task_group])
async def test_parallel_questions_surface_in_one_pause(together):
    ran = []

    @step
    async def prepare(name, lap):
        await turns(30)
        ran.append((name, lap))

    async def branch(name, laps, delay=0):
        await asyncio.sleep(delay)
        for lap in range(laps):
            await prepare(name, lap)
        return await ask(name)

    @workflow
    async def job(_):
        return await together([branch("a", 0), branch("b", 3), branch("c", 0, delay=0.01)])

    instance = job.build()
    pending = asked(await instance.run(1))
    assert sorted(pending.values()) == ["a", "b", "c"]
    result = await instance.run(responses={id: name.upper() for id, name in pending.items()})
    assert (result.get_outputs(), len(ran)) == ([["A", "B", "C"]], 3)


@pytest.mark.parametrize("in_step", [False, True])
@pytest.mark.parametrize("later", list(permutations([0, 3, 6])))
async def test_identical_questions_keep_their_branches_when_timing_changes(later, in_step):
    delays = [0, 3, 6]
    approve = step(ask) if in_step else ask

    async def branch(index):
        await turns(delays[index])
        return await approve("approve?")

    @workflow
    async def job(_):
        return await asyncio.gather(*map(branch, range(3)))

    instance = job.build()
    assert list(asked(await instance.run(1))) == ["auto::0", "auto::1", "auto::2"]
    delays = later
    assert set(asked(await instance.run(responses={"auto::1": "one"}))) == {"auto::0", "auto::2"}
    delays = later[::-1]
    result = await instance.run(responses={"auto::0": "zero", "auto::2": "two"})
    assert result.get_outputs() == [["zero", "one", "two"]]


@pytest.mark.parametrize("in_step", [False, True])
async def test_questions_that_a_pool_shares_out_differently_are_asked_once(in_step):
    review, seen = step(ask) if in_step else ask, {}

    @workflow
    async def job(_):
        queue, answers = list("abcde"), {}

        async def worker(delay):
            while queue:
                await turns(delay)
                if queue:
                    item = queue.pop()
                    answers[item] = await review(item)

        await asyncio.gather(worker(len(seen) % 2 * 3), worker(1))
        return answers

    instance = job.build()
    result = await instance.run(1)
    while pending := asked(result):
        seen |= pending
        id, item = pending.popitem()
        result = await instance.run(responses={id: item.upper()})
    assert result.get_outputs() == [{item: item.upper() for item in "abcde"}]
    assert sorted(seen.values()) == list("abcde")


@pytest.mark.parametrize(("request_id", "in_step"), [(None, False), ("pay", False), (None, True)])
async def test_changed_question_fails_with_the_difference_and_keeps_its_answer(request_id, in_step):
    bill = {"amount": 10}
    approve = step(ask) if in_step else ask

    @workflow
    async def job(_):
        try:
            return await approve(dict(bill), request_id=request_id)
        except Exception:
            return "swallowed"

    instance = job.build()
    (id,) = asked(await instance.run(1))
    bill["amount"] = 9000
    with pytest.raises(ReplayMismatchError, match=r"(?s)-\{'amount': 10\}\n\+\{'amount': 9000\}"):
        await instance.run(responses={id: "yes"})
    bill["amount"] = 10
    assert (await instance.run(responses={id: "yes"})).text == "yes"


async def test_unanswered_question_that_changed_is_withdrawn_and_asked_afresh():
    wording = ["old"]

    @workflow
    async def job(_):
        return await asyncio.gather(ask("steady"), ask(wording[0]))

    instance = job.build()
    await instance.run(1)
    wording[0] = "new"
    result = await instance.run(responses={"auto::0": "a"})
    assert asked(result) == {"auto::2": "new"}
    assert [event.data for event in of_type(result, "request_withdrawn")] == ["auto::1"]


async def test_question_that_lost_a_race_is_withdrawn():
    @workflow
    async def job(_):
        tasks = [asyncio.create_task(ask(who)) for who in ("ann", "bob")]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return done.pop().result()

    instance = job.build()
    await instance.run(1)
    result = await instance.run(responses={"auto::1": "bob was first"})
    assert (result.text, result.get_final_state()) == ("bob was first", WorkflowRunState.IDLE)
    assert [event.data for event in of_type(result, "request_withdrawn")] == ["auto::0"]


@pytest.mark.usefixtures("short_grace")
async def test_pause_drains_tasks_that_would_never_end():
    tasks = []

    @step
    async def poll(lap):
        await turns(2)

    async def poller(counting):
        lap = 0
        while True:
            await poll(lap := lap + counting)

    @workflow
    async def job(_):
        tasks.extend(map(asyncio.create_task, [asyncio.sleep(3600), poller(1), poller(0), asyncio.Event().wait()]))
        await asyncio.gather(ask("?"), *tasks[2:])

    assert asked(await job.build().run(1)) == {"auto::0": "?"}
    assert [task.cancelled() for task in tasks] == [True] * 4


@pytest.mark.usefixtures("short_grace")
async def test_pause_outwaits_a_slow_step_but_not_one_that_queues_behind_a_question():
    @step
    async def slow():
        await asyncio.sleep(0.07)

    @workflow
    async def job(_):
        one_at_a_time = asyncio.Semaphore()

        @step
        async def review(item):
            async with one_at_a_time:
                return await ask(item)

        return await asyncio.gather(review("a"), review("b"), slow())

    instance = job.build()
    assert [event.executor_id for event in of_type(await instance.run(1), "executor_completed")] == ["slow"]
    await instance.run(responses={"auto::0": "A"})
    assert (await instance.run(responses={"auto::1": "B"})).get_outputs() == [["A", "B", None]]


async def test_earlier_task_factory_keeps_working():
    made = []

    def factory(loop, coroutine, **options):
        made.append(coroutine.__name__)
        return asyncio.Task(coroutine, loop=loop, **options)

    @workflow
    async def job(_):
        await asyncio.gather(turns(1))

    asyncio.get_running_loop().set_task_factory(factory)
    await job.build().run(1)
    assert made == ["turns"]
