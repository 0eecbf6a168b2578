"""What `run()` does for both kinds of workflow: one call at a time, with its opening and closing events."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any, Self

from runtime.errors import WorkflowException
from runtime.events import Emit, WorkflowErrorDetails, WorkflowEvent, WorkflowRunState
from runtime.result import WorkflowRunResult
from runtime.stream import ResponseStream

EventStream = ResponseStream[WorkflowEvent, WorkflowRunResult]


def check_input_mode(message: Any, responses: Mapping[str, Any] | None, checkpoint_id: str | None) -> None:
    resuming = responses is not None or checkpoint_id is not None
    if message is not None and resuming:
        raise ValueError("A message starts a run, so it cannot come with responses or a checkpoint_id.")
    if message is None and not resuming:
        raise ValueError("Give run() a message, responses or a checkpoint_id. None cannot be a message.")


class Call:
    """The events of one `run()` call: kept for its result and, when streaming, passed on at once."""

    __slots__ = ("_events", "_include_status", "_push", "_statuses", "emit", "failed_executor_id", "streaming")

    def __init__(self, include_status: bool, push: Emit | None = None) -> None:
        self._events: list[WorkflowEvent] = []
        self._statuses: list[WorkflowEvent] = []
        self._include_status = include_status
        self._push = push
        self.streaming = push is not None
        self.emit: Emit = self._events.append if push is None else self._keep_and_push
        self.failed_executor_id: str | None = None

    @classmethod
    def unobserved(cls) -> Self:
        """A call that keeps nothing, for a run whose host takes the events."""
        call = cls(include_status=False)
        call.emit = lambda event: None
        return call

    def _keep_and_push(self, event: WorkflowEvent) -> None:
        self._events.append(event)
        self.stream_only(event)

    def stream_only(self, event: WorkflowEvent) -> None:
        if self._push is not None:
            self._push(event)

    @property
    def state(self) -> WorkflowRunState | None:
        return self._statuses[-1].state if self._statuses else None

    def enter(self, state: WorkflowRunState) -> None:
        event = WorkflowEvent.status(state)
        self._statuses.append(event)
        if self._include_status:
            self._events.append(event)
        self.stream_only(event)

    def note_request(self) -> None:
        if self.state is WorkflowRunState.IN_PROGRESS:
            self.enter(WorkflowRunState.IN_PROGRESS_PENDING_REQUESTS)

    def result(self) -> WorkflowRunResult:
        return WorkflowRunResult(self._events, self._statuses)


Work = Callable[[Call], Awaitable[WorkflowRunState]]
# Checks and applies a call's input. What it raises refuses the call; what `Work` raises fails the run.
Prepare = Callable[[], Awaitable[Work]]


class Runnable:
    """The base of graph and functional workflows."""

    _overlap_error: type[Exception] = WorkflowException
    _running: asyncio.Task[Any] | None = None
    _last_call: Call | None = None
    name: str

    @property
    def status(self) -> WorkflowRunState:
        return (self._last_call and self._last_call.state) or WorkflowRunState.IDLE

    def _launch(
        self, prepare: Prepare, stream: bool, include_status: bool
    ) -> EventStream | Coroutine[Any, Any, WorkflowRunResult]:
        if stream:
            return ResponseStream(lambda push: self._perform(prepare, Call(include_status, push)))
        return self._perform(prepare, Call(include_status))

    async def _perform(self, prepare: Prepare, call: Call) -> WorkflowRunResult:
        task = asyncio.current_task()
        earlier = self._running
        if earlier is not None and earlier is not task and earlier.cancelling():
            await asyncio.wait([earlier])  # a dropped stream is still winding down
        if self._running is not None:
            raise self._overlap_error(
                f"Workflow '{self.name}' is already running. Build one instance for each concurrent run."
            )
        self._running = task
        try:
            await self._report(await prepare(), call)
        finally:
            self._running = None
        return call.result()

    async def _report(self, work: Work, call: Call) -> None:
        self._last_call = call
        call.stream_only(WorkflowEvent.started())
        call.enter(WorkflowRunState.IN_PROGRESS)
        try:
            call.enter(await work(call))
        except asyncio.CancelledError:
            call.enter(WorkflowRunState.CANCELLED)
            raise
        except Exception as error:
            details = WorkflowErrorDetails.from_exception(error, executor_id=call.failed_executor_id)
            call.emit(WorkflowEvent.failed(details))
            call.enter(WorkflowRunState.FAILED)
            raise
