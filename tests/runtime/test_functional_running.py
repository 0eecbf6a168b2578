import asyncio
from dataclasses import dataclass

import pytest

from runtime import (
    FunctionalWorkflow,
    FunctionalWorkflowDefinition,
    InMemoryCheckpointStorage,
    RunContext,
    WorkflowCheckpointException,
    WorkflowEvent,
    WorkflowRunState,
    get_run_context,
    step,
    workflow,
)
from tests.runtime.helpers import JsonHost, asked, latest, of_type, turns, warning_codes


@step
async def double(n: int) -> int:
    return 2 * n


@workflow
async def quadruple(n: int) -> int:
    return await double(await double(n))


@workflow
async def confirm(text: str, ctx: RunContext) -> str:
    return text + await ctx.request_info(text, str)


def test_definition_is_named_after_its_function_unless_told():
    @workflow(name="other", description="Does little")
    async def little(n):
        return n

    assert isinstance(quadruple, FunctionalWorkflowDefinition)
    assert isinstance(quadruple.build(), FunctionalWorkflow)
    assert (quadruple.name, quadruple.description) == ("quadruple", None)
    assert (little.build().name, little.build().description) == ("other", "Does little")


async def test_instances_do_not_share_a_run():
    one, other = confirm.build(), confirm.build()
    await one.run("a")
    await other.run("b")
    assert (await one.run(responses={"auto::0": "1"})).text == "a1"
    assert (await other.run(responses={"auto::0": "2"})).text == "b2"


async def test_context_is_found_by_annotation_before_name():
    @workflow
    async def by_annotation(ctx: str, *, context: "RunContext | None"):
        return ctx, context is get_run_context()

    @workflow
    async def by_name(ctx, text):
        return text, ctx is get_run_context()

    for definition in (by_annotation, by_name):
        assert (await definition.build().run("x")).get_outputs() == [("x", True)]


async def test_function_takes_at_most_one_message():
    async def two(a, b): ...

    @workflow
    async def none():
        return "ran"

    with pytest.raises(ValueError, match=r"\(a, b\)"):
        workflow(two)
    with pytest.raises(ValueError, match="no parameter"):
        none.build().run("x")
    assert (await none.build().run()).text == "ran"


@pytest.mark.parametrize("decorator", [workflow, step])
def test_synchronous_function_is_refused(decorator):
    with pytest.raises(TypeError, match="async"):
        decorator(lambda n: n)


@pytest.mark.parametrize(
    "arguments", [{}, {"message": 1, "responses": {}}, {"message": 1, "checkpoint_id": "c"}, {"checkpoint_id": "c"}]
)
def test_illegal_input_is_refused_at_the_call(arguments):
    with pytest.raises(ValueError, match=r"message|checkpoint_storage"):
        quadruple.build().run(**arguments)


async def test_result_holds_step_events_and_one_output():
    result = await quadruple.build().run(1)
    assert [(e.type, e.executor_id, e.data) for e in result] == [
        ("executor_invoked", "double", {"args": (1,), "kwargs": {}}),
        ("executor_completed", "double", 2),
        ("executor_invoked", "double", {"args": (2,), "kwargs": {}}),
        ("executor_completed", "double", 4),
        ("output", "quadruple", 4),
    ]
    assert (result.text, result.get_intermediate_outputs()) == ("", [])


async def test_status_events_are_included_on_request():
    result = await confirm.build().run("a", include_status_events=True)
    states = [event.state.name for event in of_type(result, "status")]
    assert states == ["IN_PROGRESS", "IN_PROGRESS_PENDING_REQUESTS", "IDLE_WITH_PENDING_REQUESTS"]


async def test_stream_is_live():
    seen = asyncio.Event()

    @workflow
    async def waits_for_its_reader(n, ctx):
        await double(n)
        await seen.wait()
        return ctx.is_streaming()

    stream = waits_for_its_reader.build().run(1, stream=True)
    async for event in stream:
        if event.type == "executor_completed":
            seen.set()
    assert (await stream.get_final_response()).get_outputs() == [True]


async def test_failure_names_the_step_and_raises_the_original():
    @step
    async def broken():
        raise KeyError("gone")

    @workflow
    async def job(_):
        await broken()

    instance, events = job.build(), []
    with pytest.raises(KeyError):
        async for event in instance.run(1, stream=True):
            events.append(event)
    assert [e.type for e in events[-3:]] == ["executor_failed", "failed", "status"]
    assert (events[-2].executor_id, events[-2].details.message) == ("broken", "'gone'")
    assert instance.status is WorkflowRunState.FAILED


async def test_cancelling_stops_running_steps_and_overlap_is_refused():
    started, stopped = asyncio.Event(), []

    @step
    async def endless():
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.append(True)

    @workflow
    async def job(_, ctx):
        detached = asyncio.create_task(endless())
        await ctx.request_info("?", str)
        await detached

    instance = job.build()
    running = asyncio.create_task(instance.run(1))
    await started.wait()
    with pytest.raises(RuntimeError, match="already running"):
        await instance.run(2)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert (instance.status, stopped) == (WorkflowRunState.CANCELLED, [True])


async def test_custom_events_pass_but_cannot_forge_an_output():
    @workflow
    async def job(_, ctx):
        await ctx.add_event(WorkflowEvent("progress", data=50))
        await ctx.add_event(WorkflowEvent("output", data="forged"))

    result = await job.build().run(1)
    assert [e.data for e in of_type(result, "progress")] == [50]
    assert (result.get_outputs(), warning_codes(result)) == ([], ["ReservedEvent"])


async def test_state_survives_a_restart_but_not_a_new_message(storage):
    @step
    async def add(item, ctx):
        ctx.set_state("items", [*ctx.get_state("items"), item])

    @workflow
    async def job(item, ctx):
        before = ctx.get_state("items")
        ctx.set_state("items", [])
        await add(item)
        await add("more")
        await ctx.request_info("?", str)
        return before, ctx.get_state("items")

    await job.build(storage).run("a")
    assert (await storage.get_latest(workflow_name="job")).state == {"items": ["a", "more"]}
    instance = job.build(storage)
    result = await instance.run(checkpoint_id=await latest(storage, "job"), responses={"auto::0": ""})
    assert result.get_outputs() == [(["a", "more"], ["a", "more"])]
    await instance.run("b")
    assert (await storage.get_latest(workflow_name="job")).state == {"items": ["b", "more"]}


async def test_state_refuses_reserved_keys_and_unsavable_values(storage):
    @workflow
    async def job(key, ctx):
        ctx.set_state(key, object())

    with pytest.raises(ValueError, match="'_x'"):
        await job.build().run("_x")
    with pytest.raises(WorkflowCheckpointException, match="object"):
        await job.build(storage).run("x")


async def test_each_step_is_checkpointed_in_the_storage_given_to_run(storage):
    unused = InMemoryCheckpointStorage()
    await quadruple.build(unused).run(1, checkpoint_storage=storage)
    saved = await storage.list_checkpoints(workflow_name="quadruple")
    assert [each.iteration_count for each in saved] == [0, 1, 2, 2]
    assert await unused.list_checkpoint_ids(workflow_name="quadruple") == []
    for checkpoint in saved:
        result = await quadruple.build(storage).run(checkpoint_id=checkpoint.checkpoint_id)
        assert result.get_outputs() == [4]
        assert len(of_type(result, "executor_bypassed")) == checkpoint.iteration_count


async def test_failed_save_cannot_be_caught_by_the_function():
    class FullDisk(InMemoryCheckpointStorage):
        async def save(self, checkpoint):
            raise OSError("disk full")

    @workflow
    async def job(n):
        try:
            return await double(n)
        except Exception:
            return "carried on"

    with pytest.raises(WorkflowCheckpointException, match="disk full"):
        await job.build(FullDisk()).run(1)


async def test_another_workflows_checkpoint_is_refused(storage):
    await quadruple.build(storage).run(1)
    with pytest.raises(ValueError, match="quadruple"):
        await confirm.build(storage).run(checkpoint_id=await latest(storage, "quadruple"))


@dataclass
class Verdict:
    score: int


async def test_host_commits_around_steps_and_is_told_of_a_request_once():
    durable_at_start = []

    @step
    async def effect(ctx):
        durable_at_start.append(not ctx.services.ledger.changed)

    @workflow
    async def job(_, ctx):
        await effect()
        await effect()
        return (await ctx.request_info("score?", Verdict)).score

    instance, host = job.build(), JsonHost()
    assert await instance.drive(host, 1, services=host) is WorkflowRunState.IDLE_WITH_PENDING_REQUESTS
    host = host.restarted()
    await instance.drive(host)
    (request,) = host.requests
    assert request.response_type is Verdict
    host = host.restarted({request.request_id: {"score": 7}})
    assert await instance.drive(host) is WorkflowRunState.IDLE
    host = host.restarted()
    assert await instance.drive(host) is WorkflowRunState.IDLE
    assert (host.outputs, durable_at_start) == ([7], [True, True])


async def test_answer_that_arrives_while_a_step_runs_needs_no_pause():
    host = JsonHost()

    @step
    async def slow():
        await turns(50)
        host.answers["auto::0"] = "yes"

    @workflow
    async def job(_, ctx):
        return await asyncio.gather(ctx.request_info("?", str), slow())

    assert await job.build().drive(host, 1) is WorkflowRunState.IDLE
    assert host.outputs == [["yes", None]]


async def test_pause_leaves_the_hosts_own_tasks_alone():
    class WithWriter(JsonHost):
        writer = None

        def record(self, events):
            self.writer = self.writer or asyncio.create_task(asyncio.Event().wait())

    host = WithWriter()
    await confirm.build().drive(host, "a")
    assert host.writer.cancel()


async def test_run_inside_a_step_is_its_own_run():
    @step
    async def inner():
        return asked(await confirm.build().run("inner"))

    @workflow
    async def outer(_):
        return await inner()

    assert (await outer.build().run(1)).get_outputs() == [{"auto::0": "inner"}]


async def test_steps_that_never_suspend_can_still_be_cancelled():
    @workflow
    async def long(n):
        for lap in range(n):
            await double(lap)

    instance = long.build()
    running = asyncio.create_task(instance.run(10_000))
    await turns(2)
    running.cancel()
    await asyncio.wait([running])
    assert instance.status is WorkflowRunState.CANCELLED


async def test_error_in_clean_up_at_a_pause_fails_the_run():
    @workflow
    async def job(_, ctx):
        try:
            await ctx.request_info("?", str)
        finally:
            raise OSError("cannot close")

    with pytest.raises(OSError, match="cannot close"):
        await job.build().run(1)
