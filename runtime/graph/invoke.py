"""Run one invocation: its attempts, its events, and the recording of its result."""

import asyncio
from typing import TYPE_CHECKING, Any

from runtime.checkpoints.record import REQUEST
from runtime.copying import snapshot
from runtime.events import FRAMEWORK, WorkflowErrorDetails, WorkflowEvent
from runtime.graph.context import WorkflowContext
from runtime.graph.invocation import Invocation
from runtime.replay.scope import current

if TYPE_CHECKING:
    from runtime.graph.run import GraphRun


async def invoke(run: "GraphRun", invocation: Invocation) -> None:
    executor, host, emit = invocation.executor, run.host, run.call.emit
    id = executor.id
    event = WorkflowEvent("executor_invoked", invocation.seen, id, FRAMEWORK)
    emit(event)
    if host is not None:
        host.record((event,))
    ctx: WorkflowContext[Any, Any] = WorkflowContext(run, invocation)
    try:
        if executor._retry_policy is None and executor._attempt_timeout is None and invocation.answers is None:
            # `_attempt` with nothing to limit or repeat, inline because most invocations come this way.
            token = current.set(ctx)
            try:
                await invocation.handler(invocation.data, ctx)  # type: ignore[misc]
            except BaseException as error:
                current.reset(token)
                if not await ctx._close(error):
                    raise
            else:
                current.reset(token)
                if ctx._execution is not None:
                    await ctx._close(None)
        else:
            ctx = await _attempts(run, invocation)
        if host is not None and id in run.graph.stateful:
            await run.save_executor(executor)
    except BaseException as error:
        _withdraw_requests(run, ctx)
        invocation.data = snapshot(invocation.seen)  # a later try must not see what this one changed
        if isinstance(error, Exception):
            run.call.failed_executor_id = run.call.failed_executor_id or id
            details = WorkflowErrorDetails.from_exception(error, executor_id=id)
            run.announce(WorkflowEvent.executor_failed(id, details))
        raise

    # No await from here on: a host must see all of this invocation or none of it.
    if invocation.stage is not None:
        if ctx._paused:
            _suspend(run, invocation, ctx)
            return
        invocation.stage.discard()
        invocation.stage = None
    invocation.sent = sent = ctx._sent
    invocation.finished = True
    if ctx._state is not None and ctx._state.writes:
        invocation.writes = ctx._state.writes
        run.state.buffer(id, ctx._state.written)
    run.ledger.put(invocation.key, invocation)
    events = ctx._events
    for event in events:
        if event.type == "request_info":
            run.ledger.put(REQUEST + event.request_id, run.requests[event.request_id])
        if not ctx._live:
            run.show(event)
    produced = [message[1] for message in sent]
    produced += ctx._yielded
    event = WorkflowEvent("executor_completed", produced or None, id, FRAMEWORK)
    emit(event)
    if host is not None:
        events.append(event)
        host.record(events)


def _suspend(run: "GraphRun", invocation: Invocation, ctx: WorkflowContext[Any, Any]) -> None:
    _withdraw_requests(run, ctx)
    invocation.data = snapshot(invocation.seen)
    invocation.suspended = True
    run.suspended[invocation.number] = invocation
    run.ledger.put(invocation.key, invocation)


async def _attempts(run: "GraphRun", invocation: Invocation) -> WorkflowContext[Any, Any]:
    """The context of the attempt that succeeded."""
    executor = invocation.executor
    policy = executor._retry_policy
    attempt = 1
    while True:
        ctx: WorkflowContext[Any, Any] = WorkflowContext(run, invocation, live=policy is None)
        try:
            await _attempt(invocation, ctx)
        except BaseException as error:
            _withdraw_requests(run, ctx)
            pause = policy.pause_after(attempt, error) if policy and isinstance(error, Exception) else None
            if pause is None:
                raise
            details = WorkflowErrorDetails.from_exception(error, executor_id=executor.id)
            details.extra = {"attempt": attempt, "delay": pause}
            run.announce(WorkflowEvent("executor_retrying", details, executor.id, FRAMEWORK, details=details))
        else:
            return ctx
        await asyncio.sleep(pause)
        invocation.data = snapshot(invocation.seen)
        attempt += 1


async def _attempt(invocation: Invocation, ctx: WorkflowContext[Any, Any]) -> None:
    executor, answers = invocation.executor, invocation.answers
    arguments = (invocation.data, ctx) if answers is None else (snapshot(answers[1]), invocation.data, ctx)
    assert invocation.handler is not None
    try:
        async with asyncio.timeout(executor._attempt_timeout) as limit:
            token = current.set(ctx)
            failure: BaseException | None = None
            try:
                await invocation.handler(*arguments)
            except BaseException as error:
                failure = error
            current.reset(token)
            if not await ctx._close(failure) and failure is not None:
                raise failure
    except TimeoutError:
        if limit.expired():
            raise TimeoutError(f"'{executor.id}' did not finish within {executor._attempt_timeout:g} s.") from None
        raise


def _withdraw_requests(run: "GraphRun", ctx: WorkflowContext[Any, Any]) -> None:
    for event in ctx._events:
        if event.type == "request_info":
            del run.requests[event.request_id]


async def invoke_all(run: "GraphRun", invocations: list[Invocation]) -> None:
    """Executors run side by side, each taking its messages in order. A failure lets the others finish."""
    lanes: dict[str, list[Invocation]] = {}
    for invocation in invocations:
        if not invocation.finished and not invocation.suspended:
            lanes.setdefault(invocation.executor.id, []).append(invocation)
    if not lanes:
        return
    loop = asyncio.get_running_loop()
    all_done: asyncio.Future[None] = loop.create_future()
    errors: list[BaseException] = []
    remaining = len(lanes)

    # Counting down here is several times cheaper than a done-callback per task.
    async def run_lane(lane: list[Invocation]) -> None:
        nonlocal remaining
        try:
            for invocation in lane:
                await invoke(run, invocation)
        except BaseException as error:
            errors.append(error)
        remaining -= 1
        if not remaining and not all_done.done():
            all_done.set_result(None)

    tasks = [loop.create_task(run_lane(lane)) for lane in lanes.values()]
    try:
        await all_done
    except asyncio.CancelledError:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        raise
    if errors:
        raise errors[0]
