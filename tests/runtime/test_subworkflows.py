from typing import Any

import pytest

from runtime import (
    RetryPolicy,
    SubWorkflowRequestMessage,
    SubWorkflowResponseMessage,
    WorkflowBuilder,
    WorkflowCheckpointException,
    WorkflowContext,
    WorkflowExecutor,
    WorkflowRunState,
    executor,
    step,
    workflow,
)
from tests.runtime.helpers import Gate, JsonHost, asked, chain, node, relay, sink, warning_codes


def asking_graph():
    return chain(Gate(request_id="ok"), sink())


def asking_function():
    @workflow
    async def child(message, ctx) -> tuple:
        return message, await ctx.request_info(message, str, "ok")

    return child.build()


both_kinds = pytest.mark.parametrize("child", [asking_graph, asking_function])


async def test_child_keeps_its_own_state_and_takes_one_superstep():
    async def count(_, ctx):
        ctx.set_state("n", ctx.get_state("n", 0) + 1)
        await ctx.yield_output("working")
        await ctx.send_message(ctx.get_state("n"))

    async def report(n, ctx):
        await ctx.yield_output((n, ctx.get_state("n"), ctx.superstep))

    counter, end = node("count", count), sink()
    child = chain(counter, relay("a"), end, output_from=[end], intermediate_output_from=[counter])
    parent = chain(WorkflowExecutor(child, "child"), node("report", report))
    await parent.run(0)
    result = await parent.run(0)
    assert result.get_outputs() == [(2, None, 2)]
    assert [(event.executor_id, event.data) for event in result if event.type == "intermediate"] == [
        ("child", "working")
    ]
    assert {event.executor_id for event in result} == {None, "child", "report"}


@both_kinds
@pytest.mark.parametrize("propagate", [True, False])
async def test_request_reaches_the_caller_when_no_executor_answers_it(child, propagate, storage):
    def build():
        return chain(
            WorkflowExecutor(child(), "child", allow_direct_output=True, propagate_request=propagate),
            checkpoint_storage=storage,
        )

    first = build()
    paused = await first.run("q")
    (request,) = paused.get_request_info_events()
    assert (request.request_id, request.source_executor_id) == ("ok", "child")
    result = await build().run(checkpoint_id=first.get_last_checkpoint_id(), responses={"ok": "yes"})
    assert (result.get_outputs(), result.get_final_state()) == ([("q", "yes")], WorkflowRunState.IDLE)


@both_kinds
async def test_parent_executor_answers_its_child_from_any_commit(child):
    @executor
    async def answer(request: SubWorkflowRequestMessage, ctx: WorkflowContext[SubWorkflowResponseMessage]) -> None:
        with pytest.raises(TypeError, match="Expected str"):
            request.create_response(1)
        await ctx.send_message(request.create_response("yes"), target_id=request.executor_id)
        await ctx.send_message(request.create_response("late"), target_id=request.executor_id)

    def build():
        wrapper = WorkflowExecutor(child(), "child", allow_direct_output=True)
        return WorkflowBuilder(start_executor=wrapper).add_edge(wrapper, answer).add_edge(answer, wrapper).build()

    whole = JsonHost()
    await build().drive(whole, "q")
    for kept in range(1, len(whole.commits) + 1):
        host = JsonHost(whole.commits[:kept])
        assert await build().drive(host) is WorkflowRunState.IDLE
        assert (host.outputs, warning_codes(host.events)) == ([("q", "yes")], ["UnknownRequest"])


@both_kinds
async def test_children_that_choose_one_id_get_their_own_answers(child):
    start = relay("start")
    wrappers = [WorkflowExecutor(child(), name, allow_direct_output=True, propagate_request=True) for name in "ab"]
    graph = WorkflowBuilder(start_executor=start).add_fan_out_edges(start, wrappers).build()
    requests = (await graph.run("q")).get_request_info_events()
    result = await graph.run(responses={event.request_id: event.source_executor_id for event in requests})
    assert [(event.executor_id, event.data[1]) for event in result if event.type == "output"] == [
        ("a", "a"),
        ("b", "b"),
    ]


async def test_functional_child_has_a_run_for_each_input():
    graph = chain(asking_function(), sink())
    pending = asked(await graph.run("x")) | asked(await graph.run("y"))
    result = await graph.run(responses={id: data.upper() for id, data in pending.items()})
    assert result.get_outputs() == [("x", "X"), ("y", "Y")]


@both_kinds
async def test_withdrawal_reaches_the_child(child):
    graph = chain(child(), sink())
    await graph.run("first")
    assert (await graph.cancel_pending_requests(["ok"])).get_final_state() is WorkflowRunState.IDLE
    assert asked(await graph.run("second")) == {"ok": "second"}


@pytest.mark.parametrize("kind", ["graph", "function"])
@pytest.mark.parametrize("recovery", ["retry", "restart"])
async def test_recovery_repeats_no_finished_work_of_the_child(kind, recovery):
    log = []

    def flaky(n):
        if log.count("flaky") == 1:
            raise OSError("down")
        return n

    @step
    async def do(name, n):
        log.append(name)
        return flaky(n)

    @workflow
    async def function(n) -> Any:
        return await do("flaky", await do("done", n))

    def build():
        child = (
            function.build()
            if kind == "function"
            else chain(relay("done", log=log), relay("flaky", flaky, log), sink())
        )
        return chain(
            WorkflowExecutor(child, "child", retry=RetryPolicy(delay=0) if recovery == "retry" else None), sink()
        )

    host = JsonHost()
    if recovery == "restart":
        with pytest.raises(OSError, match="down"):
            await build().drive(host, 7)
    host = host.restarted()
    await build().drive(host, 7)
    assert (host.outputs, log) == ([7], ["done", "flaky", "flaky"])


async def test_changed_child_is_refused(storage):
    first = chain(WorkflowExecutor(asking_graph(), "child"), checkpoint_storage=storage)
    await first.run("q")
    second = chain(WorkflowExecutor(chain(sink()), "child"), checkpoint_storage=storage)
    with pytest.raises(WorkflowCheckpointException, match="executor 'child' changed"):
        await second.run(checkpoint_id=first.get_last_checkpoint_id())


async def test_outputs_of_a_failed_input_do_not_pass_for_the_next():
    async def report(n, ctx):
        await ctx.yield_output(n)
        await ctx.send_message(n)

    graph = chain(chain(node("report", report), node("invert", lambda n: 1 / n)), sink())
    with pytest.raises(ZeroDivisionError):
        await graph.run(0)
    assert (await graph.run(2)).get_outputs() == [2]
