import asyncio
import operator
import threading
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from runtime import (
    Case,
    Default,
    RetryPolicy,
    StateConflictError,
    WorkflowBuilder,
    WorkflowConvergenceException,
    WorkflowEvent,
    WorkflowEventSource,
    WorkflowException,
    WorkflowRunState,
)
from tests.runtime.helpers import Gate, asked, chain, node, of_type, relay, sink, turns, warning_codes


def fan_out(*targets, start=None, **options):
    start = start or relay("start")
    return WorkflowBuilder(start_executor=start, **options).add_fan_out_edges(start, targets)


async def test_stream_order():
    events = [event async for event in chain(relay("a"), sink()).run(1, stream=True)]
    assert " ".join(event.type for event in events) == (
        "started status superstep_started executor_invoked executor_completed superstep_completed "
        "superstep_started executor_invoked output executor_completed superstep_completed status"
    )
    assert [event.iteration for event in of_type(events, "superstep_started")] == [1, 2]
    assert [event.data for event in of_type(events, "executor_completed")] == [[1], [1]]


async def test_stream_is_live_inside_a_handler():
    seen = asyncio.Event()

    async def body(_, ctx):
        await ctx.add_event(WorkflowEvent("progress", data=ctx.is_streaming()))
        await seen.wait()
        await ctx.yield_output("done")

    stream = chain(node("a", body)).run(1, stream=True)
    async for event in stream:
        if event.type == "progress":
            assert (event.data, event.origin, event.executor_id) == (True, WorkflowEventSource.EXECUTOR, "a")
            seen.set()
    result = await stream.get_final_response()
    assert (result.text, [event.state.name for event in result.status_timeline()]) == ("done", ["IN_PROGRESS", "IDLE"])


@pytest.mark.parametrize("arguments", [{}, {"message": 1, "responses": {}}, {"message": 1, "checkpoint_id": "c"}])
def test_illegal_input_is_refused_at_the_call(arguments):
    with pytest.raises(ValueError, match="message"):
        chain(sink()).run(**arguments)


async def test_conditions_switches_and_selections_may_be_async():
    async def is_big(n):
        return n > 5

    async def pick(n, ids):
        return ids[:n] * 2

    start, (a, b, c, d, e) = relay("start"), map(sink, "abcde")
    builder = WorkflowBuilder(start_executor=start).add_edge(start, a, is_big)
    builder.add_switch_case_edge_group(start, [Case(is_big, b), Default(c)])
    graph = builder.add_multi_selection_edge_group(start, [d, e], pick).build()
    for n, reached in [(0, "c"), (1, "cd"), (9, "abde")]:
        assert "".join(event.executor_id for event in of_type(await graph.run(n), "output")) == reached


async def test_selection_of_a_stranger_fails_the_run():
    start = relay("start")
    builder = WorkflowBuilder(start_executor=start).add_multi_selection_edge_group(
        start, [sink("a"), sink("b")], lambda n, ids: ["z"]
    )
    with pytest.raises(RuntimeError, match="'z'"):
        await builder.build().run(1)


async def test_messages_aimed_at_different_targets_run_side_by_side():
    meeting = asyncio.Barrier(2)

    async def aim(_, ctx):
        for target in ("a", "b", "nowhere"):
            await ctx.send_message(target, target_id=target)

    async def meet(message, ctx):
        await meeting.wait()
        await ctx.yield_output((message, ctx.get_source_executor_id()))

    result = await fan_out(node("a", meet), node("b", meet), start=node("aim", aim)).build().run(1)
    assert sorted(result.get_outputs()) == [("a", "aim"), ("b", "aim")]
    assert warning_codes(result) == ["UndeliveredMessage"]


async def test_one_executor_takes_its_messages_in_order():
    log = []

    async def send_two(_, ctx):
        await ctx.send_message(9)
        await ctx.send_message(1)

    async def work(n, ctx):
        log.append(n)
        await turns(n)
        log.append(n)

    await chain(node("a", send_two), node("b", work)).run(0)
    assert log == [9, 9, 1, 1]


@dataclass
class Box:
    items: list


class Crate(BaseModel):
    items: list


@pytest.mark.parametrize("kind", [Box, Crate])
async def test_receivers_and_events_do_not_see_each_others_changes(kind):
    async def append(box, ctx):
        box.items.append("mine")
        await turns(1)
        await ctx.yield_output(box.items)

    result = await fan_out(node("a", append), node("b", append)).build().run(kind(items=[]))
    assert result.get_outputs() == [["mine"], ["mine"]]
    assert [event.data for event in of_type(result, "executor_invoked")] == [kind(items=[])] * 3


@pytest.mark.parametrize(
    "edit",
    [
        lambda rows: rows[70].update(n=True),
        lambda rows: rows[70]["tags"].append(0),
        lambda rows: rows[70].update(m=rows[70].pop("n")),
        lambda rows: rows.pop(),
    ],
)
async def test_snapshots_of_a_large_message_are_shared_only_while_it_is_unchanged(edit):
    def editing(message):
        edit(message["rows"])
        return message

    rows = [{"n": 1, "tags": []} for _ in range(100)]
    before = repr(rows)
    result = await chain(relay("a"), relay("b"), relay("c", editing), sink()).run({"rows": rows})
    seen = [event.data["rows"] for event in of_type(result, "executor_invoked")]
    assert list(map(repr, seen)) == [before, before, before, repr(rows)]
    assert seen[1] is seen[2]


async def test_uncopyable_message_can_go_to_one_receiver_only():
    lock = threading.Lock()
    assert (await chain(relay("a"), sink()).run(lock)).get_outputs() == [lock]
    with pytest.raises(TypeError, match="several receivers"):
        await fan_out(sink("a"), sink("b")).build().run(lock)


async def test_max_iterations_counts_from_the_last_outside_input():
    gate, again = Gate(), relay("again", lambda pair: 0)
    graph = WorkflowBuilder(3, start_executor=gate).add_edge(gate, again).add_edge(again, gate).build()
    result = await graph.run(0)
    for _ in range(5):
        result = await graph.run(responses=dict.fromkeys(asked(result), ""))
    assert len(asked(result)) == 1
    with pytest.raises(WorkflowConvergenceException, match="2 supersteps"):
        await chain(relay("a"), relay("b"), sink(), max_iterations=2).run(0)


async def test_failure_lets_siblings_finish_and_recovery_repeats_only_the_rest(storage):
    log = []

    async def slow(n, ctx):
        await turns(10)
        log.append("slow")
        ctx.set_state("slow", "wrote")

    async def flaky(n, ctx):
        log.append("flaky")
        if log.count("flaky") == 1:
            raise KeyError("gone")
        await ctx.send_message(n)

    async def read(n, ctx):
        await ctx.yield_output(ctx.get_state("slow"))

    def build():
        failing = node("flaky", flaky)
        return (
            fan_out(node("slow", slow), failing, checkpoint_storage=storage)
            .add_edge(failing, node("read", read))
            .build()
        )

    first, events = build(), []
    with pytest.raises(KeyError):
        async for event in first.run(1, stream=True):
            events.append(event)
    assert (events[-2].type, events[-2].executor_id, events[-1].state) == ("failed", "flaky", WorkflowRunState.FAILED)
    assert of_type(events, "executor_failed")[0].details.message == "'gone'"
    assert (await build().run(checkpoint_id=first.get_last_checkpoint_id())).text == "wrote"
    assert log == ["flaky", "slow", "flaky"]


async def test_cancelling_ends_in_cancelled_and_overlap_is_refused():
    started = asyncio.Event()

    async def wait(_, ctx):
        started.set()
        await asyncio.Event().wait()

    graph = fan_out(node("a", wait), node("b", wait)).build()
    stream = graph.run(1, stream=True)
    await anext(stream)
    await started.wait()
    with pytest.raises(WorkflowException, match="already running"):
        await graph.run(2)
    await stream.aclose()
    assert [event async for event in stream][-1].state is graph.status is WorkflowRunState.CANCELLED


async def test_retry_starts_each_attempt_clean():
    attempts = []

    async def flaky(items, ctx):
        attempts.append((list(items), ctx.get_state("k"), ctx.invocation_id))
        items.append("dirty")
        ctx.set_state("k", 1)
        await ctx.yield_output(len(attempts))
        if len(attempts) < 3:
            raise OSError

    result = await chain(node("a", flaky, retry=RetryPolicy(delay=0))).run([])
    assert (attempts, result.get_outputs()) == ([([], None, 1)] * 3, [3])
    assert [event.details.extra["attempt"] for event in of_type(result, "executor_retrying")] == [1, 2]


async def test_timeout_limits_each_attempt():
    attempts = []

    async def hang(_, ctx):
        attempts.append(1)
        await asyncio.Event().wait()

    with pytest.raises(TimeoutError, match="'a' did not finish"):
        await chain(node("a", hang, timeout=0.01, retry=RetryPolicy(2, delay=0))).run(1)
    assert len(attempts) == 2


def test_retry_pauses_grow_to_a_limit():
    policy = RetryPolicy(5, delay=1, max_delay=3, retry_on=OSError)
    assert [policy.pause_after(attempt, OSError()) for attempt in range(1, 6)] == [1, 2, 3, 3, None]
    assert policy.pause_after(1, KeyError()) is None


def writer(name, value, delay=0):
    async def write(n, ctx):
        await turns(delay)
        await ctx.yield_output(ctx.get_state("k"))
        ctx.set_state("k", value)

    return node(name, write)


async def test_writes_are_hidden_from_siblings_until_the_barrier():
    graph = fan_out(writer("a", 1), writer("b", 1, delay=5)).build()
    assert (await graph.run(0)).get_outputs() == [None, None]
    assert (await graph.run(0)).get_outputs() == [1, 1]


async def test_different_writes_conflict_unless_the_key_has_a_reducer():
    writers = writer("a", ["a"], delay=5), writer("b", ["b"])
    with pytest.raises(StateConflictError, match="'a' and 'b'"):
        await fan_out(*writers).build().run(0)
    graph = fan_out(*writers, reducers={"k": operator.add}).build()
    await graph.run(0)
    assert (await graph.run(0)).get_outputs()[0] == ["a", "b"]


async def test_state_is_copied_in_and_out():
    async def body(items, ctx):
        ctx.set_state("k", items)
        items.append(1)
        ctx.get_state("k").append(2)
        await ctx.yield_output(ctx.get_state("k"))
        ctx.state.delete("k")
        await ctx.yield_output(ctx.state.has("k"))

    assert (await chain(node("a", body)).run([])).get_outputs() == [[], False]


class Counted:
    copies = 0

    def __deepcopy__(self, memo):
        Counted.copies += 1
        return Counted()


@pytest.mark.parametrize(("reducer", "rounds"), [(operator.iadd, 1), (operator.add, 3)])
async def test_parallel_writes_through_a_reducer_are_each_copied_a_few_times(reducer, rounds):
    async def write(_, ctx):
        ctx.set_state("k", [Counted()])

    graph = fan_out(*(node(f"n{index}", write) for index in range(100)), reducers={"k": reducer}).build()
    Counted.copies = 0
    for _ in range(rounds):
        await graph.run(0)
    assert Counted.copies <= 3 * 100 * rounds


async def test_reducer_that_changes_its_arguments_alters_no_checkpoint(storage):
    def move(current, written):
        while written:
            current.append(written.pop())
        return current

    writers = [writer(name, [name]) for name in "abc"]
    graph = fan_out(*writers, reducers={"k": move}, name="w", checkpoint_storage=storage).build()
    await graph.run(0)
    await graph.run(0)
    states = ["".join(each.state.get("k", "")) for each in await storage.list_checkpoints(workflow_name="w")]
    assert states == ["", "", "abc", "abc", "abc", "abcabc"]
