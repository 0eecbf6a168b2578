import asyncio
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import pytest

from runtime import RetryPolicy, WorkflowBuilder, WorkflowRunState
from tests.runtime.helpers import Gate, JsonHost, asked, chain, node, of_type, relay, sink, turns


@dataclass
class Score:
    points: float


def two_gates(**options):
    start, gates, end = relay("start"), [Gate("a", Score, "a"), Gate("b", int, "b")], sink()
    builder = WorkflowBuilder(start_executor=start, **options).add_fan_out_edges(start, gates)
    return builder.add_edge(gates[0], end).add_edge(gates[1], end).build()


async def test_request_event_describes_the_question():
    result = await two_gates().run("q")
    event = result.get_request_info_events()[0]
    assert (event.request_id, event.source_executor_id, event.request_type, event.response_type) == (
        "a",
        "a",
        str,
        Score,
    )
    with pytest.raises(RuntimeError, match="request_info"):
        _ = result[0].request_id


async def test_answers_are_all_checked_before_any_is_applied():
    graph = two_gates()
    with pytest.raises(RuntimeError, match="no pending"):
        await graph.run(responses={"a": 1})
    await graph.run("q")
    for wrong in ({"b": 1, "a": "text"}, {"b": 1, "z": 1}):
        with pytest.raises(ValueError, match=r"'a'|'z'"):
            await graph.run(responses=wrong)
    assert (await graph.run(responses={"a": {"points": 1}, "b": 2})).get_outputs() == [("q", Score(1.0)), ("q", 2)]


async def test_unanswered_requests_are_announced_again_only_after_a_restore(storage):
    graph = two_gates(checkpoint_storage=storage)
    await graph.run("q")
    result = await graph.run(responses={"b": 2})
    assert (asked(result), result.get_final_state()) == ({}, WorkflowRunState.IDLE_WITH_PENDING_REQUESTS)
    assert asked(await two_gates(checkpoint_storage=storage).run(checkpoint_id=graph.get_last_checkpoint_id())) == {
        "a": "q"
    }


async def test_pending_id_cannot_be_reused_but_an_answered_one_can():
    graph = chain(Gate("first", request_id="x"), Gate("second", request_id="x"))
    await graph.run("q")
    assert asked(await graph.run(responses={"x": "1"})) == {"x": ("q", "1")}
    with pytest.raises(ValueError, match="already waiting"):
        await graph.run("another")


async def test_failed_handler_leaves_no_request_behind():
    async def body(_, ctx):
        await ctx.request_info("q", str)
        raise OSError

    host = JsonHost()
    with pytest.raises(OSError):
        await chain(node("a", body)).drive(host, 1)
    assert (of_type(host.events, "request_info"), [key for key in host.ledger.entries if "request" in key]) == ([], [])


async def ask_twice(message, ctx):
    await ctx.send_message("sent once")
    await ctx.send_message([message, await ctx.ask("first", Score), await ctx.ask("second", str)])


@pytest.mark.parametrize("options", [{}, {"retry": RetryPolicy(delay=0), "timeout": 600}])
async def test_ask_suspends_one_invocation_while_the_rest_goes_on(options):
    def build():
        start, asker, other = relay("start"), node("asker", ask_twice, **options), relay("other")
        builder = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, [asker, other])
        return builder.add_edge(other, sink("early")).add_edge(asker, sink()).build()

    host = JsonHost()
    await build().drive(host, 0)
    for answer in ({"points": 1}, "two"):
        assert host.outputs == [0]
        (request,) = host.requests
        host = host.restarted({request.request_id: answer})
        await build().drive(host)
    assert host.outputs == [0, "sent once", [0, Score(1.0), "two"]]


async def test_each_suspended_invocation_gets_its_own_answer():
    async def ask(message, ctx):
        await ctx.yield_output((message, *await asyncio.gather(ctx.ask("same", str), turns(3))))

    graph = chain(node("a", ask))
    (first,), (second,) = asked(await graph.run(1)), asked(await graph.run(2))
    assert (await graph.run(responses={second: "b", first: "a"})).get_outputs() == [(1, "a", None), (2, "b", None)]


async def test_withdrawing_one_question_ends_its_invocation():
    async def ask(message, ctx):
        await ctx.yield_output(await asyncio.gather(ctx.ask(1, str), ctx.ask(2, str)))

    graph = chain(node("a", ask))
    first, second = asked(await graph.run(0))
    result = await graph.cancel_pending_requests([first])
    assert (result.get_outputs(), result.get_final_state()) == ([], WorkflowRunState.IDLE)
    assert second in [event.data for event in of_type(result, "request_withdrawn")]


async def test_one_graph_drives_many_runs_at_once():
    graph, hosts = chain(relay("a"), Gate(request_id="x"), sink()), [JsonHost() for _ in range(5)]
    await asyncio.gather(*(graph.drive(host, n) for n, host in enumerate(hosts)))
    hosts = [host.restarted({"x": str(n)}) for n, host in enumerate(hosts)]
    await asyncio.gather(*map(graph.drive, hosts))
    assert [host.outputs for host in hosts] == [[(n, str(n))] for n in range(5)]


async def test_one_host_can_be_driven_again_without_a_restart():
    graph, host = chain(node("asker", ask_twice), sink()), JsonHost()
    await graph.drive(host, 0)
    for answer in ({"points": 1}, "two"):
        host.answers = {host.requests[0].request_id: answer}
        await graph.drive(host)
    assert host.outputs[-1] == [0, Score(1.0), "two"]


class Line(TypedDict):
    score: Score
    note: "NotRequired[str]"


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [([{}], "the key 'score' is missing"), ([{"score": 1}], "Expected Score"), ([[]], "Expected Line, got list")],
)
async def test_typed_dict_answer_is_checked_key_by_key_after_a_restart(wrong, cause):
    async def ask(_, ctx):
        await ctx.yield_output(await ctx.ask("?", list[Line], request_id="lines"))

    graph, host = chain(node("asker", ask)), JsonHost()
    await graph.drive(host, 1)
    with pytest.raises(ValueError, match=cause):
        await graph.drive(host.restarted({"lines": wrong}))
    host = host.restarted({"lines": [{"score": {"points": 2}, "more": 1}]})
    await graph.drive(host)
    assert host.outputs == [[{"score": Score(2.0), "more": 1}]]
