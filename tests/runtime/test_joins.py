import cProfile
import gc

import pytest

from runtime import Case, Default, JoinDeadlockError, WorkflowBuilder
from tests.runtime.helpers import Gate, asked, node, relay, sink, warning_codes

both_kinds = pytest.mark.parametrize("kind", ["add_fan_in_edges", "add_join_edges"])


def tag(name):
    return relay(name, lambda _: name)


@both_kinds
async def test_held_input_survives_a_restart_and_arrives_once(storage, kind):
    def build():
        start, a, gate = relay("start"), tag("a"), Gate()
        builder = WorkflowBuilder(start_executor=start, checkpoint_storage=storage).add_fan_out_edges(start, [a, gate])
        return getattr(builder, kind)([a, gate], sink()).build()

    first = build()
    paused = await first.run(0)
    result = await build().run(
        checkpoint_id=first.get_last_checkpoint_id(), responses=dict.fromkeys(asked(paused), "yes")
    )
    assert (paused.get_outputs(), result.get_outputs()) == ([], [["a", (0, "yes")]])


@both_kinds
async def test_each_lap_joins_its_own_messages(kind):
    async def collect(parts, ctx):
        await ctx.yield_output(parts)
        if parts[0] < 2:
            await ctx.send_message(parts[0] + 1)

    start, short, long1, long2, end = *map(relay, ["start", "short", "long1", "long2"]), node("end", collect)
    builder = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, [short, long1]).add_edge(long1, long2)
    getattr(builder, kind)([short, long2], end).add_edge(end, start)
    assert (await builder.build().run(0)).get_outputs() == [[0, 0], [1, 1], [2, 2]]


def either_branch():
    start, a, b = relay("start"), tag("a"), tag("b")
    return WorkflowBuilder(start_executor=start).add_switch_case_edge_group(start, [Case(bool, a), Default(b)]), [a, b]


async def test_join_does_not_wait_for_a_branch_that_was_not_taken():
    builder, branches = either_branch()
    assert (await builder.add_join_edges(branches, sink()).build().run(0)).get_outputs() == [["b"]]


async def test_half_full_fan_in_is_reported_and_never_meets_a_later_run():
    builder, branches = either_branch()
    graph = builder.add_fan_in_edges(branches, sink()).build()
    for message in (1, 0):
        result = await graph.run(message)
        assert (result.get_outputs(), warning_codes(result)) == ([], ["UnfinishedJoin"])


async def test_plain_edges_run_for_each_and_a_join_runs_once():
    def branches():
        start, short, long1, long2 = map(tag, ["start", "short", "long1", "long2"])
        return (
            WorkflowBuilder(start_executor=start).add_fan_out_edges(start, [short, long1]).add_edge(long1, long2),
            short,
            long2,
        )

    (builder, short, long), end = branches(), sink()
    assert (await builder.add_edge(short, end).add_edge(long, end).build().run(0)).get_outputs() == ["short", "long2"]
    builder, short, long = branches()
    assert (await builder.add_join_edges([short, long], end).build().run(0)).get_outputs() == [["short", "long2"]]


@pytest.mark.parametrize("order", [1, -1])
async def test_fan_in_takes_the_whole_superstep_whoever_sent_first(order):
    async def send_two(_, ctx):
        await ctx.send_message("a1")
        await ctx.send_message("a2")

    start, sources = relay("start"), [node("a", send_two), tag("b")]
    builder = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, sources[::order])
    assert (await builder.add_fan_in_edges(sources, sink()).build().run(0)).get_outputs() == [["a1", "a2", "b"]]


async def test_withdrawing_a_request_releases_the_join():
    start, a, gate = relay("start"), tag("a"), Gate()
    graph = (
        WorkflowBuilder(start_executor=start)
        .add_fan_out_edges(start, [a, gate])
        .add_join_edges([a, gate], sink())
        .build()
    )
    assert (await graph.cancel_pending_requests(asked(await graph.run(0)))).get_outputs() == [["a"]]


async def test_joins_that_block_each_other_are_named():
    start, a, b, left, right = map(relay, ["start", "a", "b", "left", "right"])
    builder = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, [a, b])
    with pytest.raises(JoinDeadlockError, match="'left' and 'right'"):
        await builder.add_join_edges([a, right], left).add_join_edges([b, left], right).build().run(0)


@both_kinds
async def test_an_answer_does_not_cost_more_for_each_other_branch_that_waits(kind):
    async def calls_in_one_answer(width):
        start, gates = relay("start"), [Gate(f"g{index}", request_id=str(index)) for index in range(width)]
        builder = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, gates)
        graph = getattr(builder, kind)(gates, sink()).build()
        await graph.run(1)
        await graph.run(responses={str(index): "yes" for index in range(1, width // 2)})
        gc.disable()  # a collection would count the finalizers of other tests' garbage
        try:
            with cProfile.Profile() as profile:
                await graph.run(responses={"0": "yes"})
        finally:
            gc.enable()
        return sum(entry.callcount for entry in profile.getstats())

    assert await calls_in_one_answer(1000) < 2 * await calls_in_one_answer(10)
