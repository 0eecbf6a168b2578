import asyncio
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from runtime import ReplayMismatchError, RunContext, get_call_number, get_run_context, step, workflow
from runtime.functional.versions import code_version
from tests.runtime.helpers import JsonHost, confirm, latest, of_type, turns


async def twice(body):
    """What `body(is_replay)` gives when it is replayed from stored JSON."""
    passes = []

    @workflow
    async def job(_, ctx):
        passes.append(await body(bool(passes)))
        await ctx.request_info("go on?", bool)

    host = JsonHost()
    await job.build().drive(host, 1)
    await job.build().drive(host.restarted({"auto::0": True}))
    assert len(passes) == 2
    return passes[1]


@pytest.fixture
def ran():
    return []


@pytest.fixture
def note(ran):
    @step
    async def note(value, flag=False):
        ran.append(value)
        number = len(ran)
        await turns(1)
        return number

    return note


async def test_identical_calls_each_run_once_and_replay_in_order(note, ran):
    async def body(_):
        return [await note("same") for _ in range(12)]

    assert await twice(body) == list(range(1, 13))
    assert len(ran) == 12


async def test_arguments_are_bound_before_they_are_compared(note, ran):
    async def body(replay):
        return await (note(flag=False, value={"b": 2, "a": 1}) if replay else note({"a": 1, "b": 2}))

    assert (await twice(body), len(ran)) == (1, 1)


@dataclass
class Point:
    x: int


class Order(BaseModel):
    keys: list[str]


@pytest.mark.parametrize(
    "values",
    [[Point(1), Point(2)], [Order(keys=["a"]), Order(keys=["b"])], [1, True, 1.0, "1"], [(1,), [1], {1}], [b"a", "a"]],
)
async def test_concurrent_calls_get_their_own_results_in_any_order(note, ran, values):
    async def body(replay):
        order = -1 if replay else 1
        return (await asyncio.gather(*map(note, values[::order])))[::order]

    assert await twice(body) == list(range(1, len(values) + 1))
    assert len(ran) == len(values)


async def test_opaque_arguments_replay_in_order_but_are_refused_when_concurrent(note):
    async def in_turn(_):
        return [await note(object()), await note(object())]

    async def together(_):
        await asyncio.gather(note(object()), note(object()))

    assert await twice(in_turn) == [1, 2]
    with pytest.raises(ValueError, match="replay_key"):
        await twice(together)


@pytest.mark.parametrize(("keys", "complaint"), [([""], "non-empty"), ([3], "non-empty"), (["a", "a"], "two calls")])
async def test_replay_key_must_be_text_and_unique(keys, complaint):
    @step(replay_key=lambda key: key)
    async def keyed(key): ...

    async def body(_):
        for key in keys:
            await keyed(key)

    with pytest.raises(ValueError, match=complaint):
        await twice(body)


async def test_failure_is_not_recorded_and_its_key_can_be_used_again(ran):
    @step(replay_key=lambda: "only")
    async def flaky():
        ran.append(get_call_number())
        if len(ran) == 1:
            raise OSError
        return "done"

    async def body(_):
        try:
            return await flaky()
        except OSError:
            return await flaky()

    assert (await twice(body), len(ran)) == ("done", 2)


async def test_closures_are_told_apart_by_what_they_capture(ran):
    def scaler(factor):
        @step
        async def scale(n):
            ran.append(factor)
            return n * factor

        return scale

    async def body(replay):
        return {factor: await scaler(factor)(10) for factor in ((3, 2) if replay else (2, 3))}

    assert (await twice(body), ran) == ({2: 20, 3: 30}, [2, 3])


async def test_step_may_be_a_method_and_may_count_in_a_captured_variable():
    count = 0

    class Service:
        @step
        async def fetch(self, ctx: RunContext, key):
            nonlocal count
            count += 1
            return key, ctx is get_run_context()

    assert (await twice(lambda _: Service().fetch("k")), count) == (("k", True), 1)


async def test_result_is_frozen_when_it_is_recorded():
    @step
    async def rows():
        return [1]

    @workflow
    async def job(_, ctx):
        found = await rows()
        found.append(2)
        await ctx.request_info("?", bool)
        return found

    instance = job.build()
    assert of_type(await instance.run(1), "executor_completed")[0].data == [1]
    assert (await instance.run(responses={"auto::0": True})).get_outputs() == [[1, 2]]


async def test_work_that_a_pool_shares_out_differently_is_done_once(note, ran):
    async def body(replay):
        queue, done = list("abcdef"), {}

        async def worker(delay):
            await turns(delay)
            while queue:
                item = queue.pop()
                done[item] = await note(item)

        await asyncio.gather(worker(5 * replay), worker(0))
        return done

    assert await twice(body) == {item: ran.index(item) + 1 for item in "abcdef"}
    assert len(ran) == 6


async def test_failure_lets_running_steps_finish_and_recovery_keeps_call_numbers(ran):
    numbers = []

    @step
    async def slow():
        await turns(40)
        ran.append(get_call_number())

    @step
    async def flaky():
        numbers.append(get_call_number())
        if len(numbers) == 1:
            raise OSError("down")

    @workflow
    async def job(_):
        await asyncio.gather(slow(), flaky())

    host = JsonHost()
    with pytest.raises(OSError, match="down"):
        await job.build().drive(host, 1)
    assert len(ran) == 1
    await job.build().drive(host.restarted())
    assert len(ran) == 1
    assert numbers[0] == numbers[1] != ran[0]
    assert get_call_number() is None


async def test_finished_step_replaces_the_records_inside_it(note):
    @step
    async def outer():
        return [await note(1), await note(2)]

    @workflow
    async def job(_):
        return await outer()

    host = JsonHost()
    await job.build().drive(host, 1)
    assert [key.split(":")[1] for key in host.ledger.entries if key.startswith("call:")] == ["outer"]


PROGRAM = """
from runtime import step, workflow

@step
async def draft(topic):
    return "on " + topic

@step
async def publish(text):
    return text + "."

@workflow
async def article(topic, ctx):
    text = await draft(topic)
    note = await ctx.request_info(text, str)
    return await publish(text + note)
"""


async def resume_after_edit(storage, old, new):
    before, after = {"__name__": "program"}, {"__name__": "program"}
    exec(PROGRAM, before)
    exec(PROGRAM.replace(old, new), after)
    await before["article"].build(storage).run("wells")
    return (
        await after["article"]
        .build(storage)
        .run(checkpoint_id=await latest(storage, "article"), responses={"auto::0": "!"})
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('text + "."', 'text + "?"', "on wells!?"),
        ("publish(text + note)", "publish(note + text)", "!on wells."),
        ("draft(topic):\n", 'draft(topic):\n    """Documented."""\n    # and explained\n', "on wells!."),
        ("    text = await", '    await publish("first")\n    text = await', "on wells!."),
    ],
)
async def test_paused_run_survives_an_edit_elsewhere(storage, old, new, expected):
    result = await resume_after_edit(storage, old, new)
    assert result.text == expected
    assert [event.executor_id for event in of_type(result, "executor_bypassed")] == ["draft"]


@pytest.mark.parametrize(("old", "new", "how"), [('"on "', '"about "', "changed"), ("draft", "write", "renamed")])
async def test_edit_to_a_recorded_step_is_refused_by_name(storage, old, new, how):
    with pytest.raises(ReplayMismatchError, match=f"'draft' has .*{how}"):
        await resume_after_edit(storage, old, new)


def test_another_slice_is_an_edit():
    assert code_version((lambda text: text[:3]).__code__) != code_version((lambda text: text[:4]).__code__)


async def test_closure_over_an_object_never_takes_its_twins_result():
    experts, tries = [{"says": "yes"}, {}], []

    async def consult(expert, delay):
        @step
        async def opinion(question):
            return expert["says"]

        await turns(delay)
        return await opinion("same")

    @workflow
    async def job(_):
        tries.append(1)
        return await asyncio.gather(consult(experts[0], 5 * len(tries) - 5), consult(experts[1], 2))

    host = JsonHost()
    with pytest.raises(KeyError):
        await job.build().drive(host, 1)
    experts[1]["says"] = "no"
    host = host.restarted()
    await job.build().drive(host)
    assert host.outputs == [["yes", "no"]]


@pytest.mark.parametrize(("base", "finish"), [(object, dataclass), (BaseModel, lambda cls: cls)])
async def test_paused_run_survives_a_new_field_with_a_default(base, finish):
    def make_class(**more):
        fields = dict.fromkeys(["total", *more], int)
        return finish(type("Order", (base,), {"__module__": __name__, "__annotations__": fields, **more}))

    charged = []

    @step
    async def charge(order):
        charged.append(order.total)

    def release(order_class):
        @workflow
        async def job(total):
            await charge(order_class(total=total))
            return await confirm(order_class(total=total))

        return job.build()

    host = JsonHost()
    await release(make_class()).drive(host, 5)
    host = host.restarted({"auto::0": True})
    await release(make_class(discount=0)).drive(host)
    assert (host.outputs, charged) == ([True], [5])
