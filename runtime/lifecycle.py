"""One `run()` call, with its opening and closing events."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Self

from runtime.events import Emit, WorkflowErrorDetails, WorkflowEvent, WorkflowRunState
from runtime.result import WorkflowRunResult

_STEPS_BETWEEN_YIELDS = 64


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
    def unobserved(cls, streaming: bool = False) -> Self:
        """A call that keeps nothing, for a run whose host takes the events."""
        call = cls(include_status=False)
        call.emit = lambda event: None
        call.streaming = streaming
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

    def should_yield(self, steps_done: int) -> bool:
        """Code that never suspends would starve the event loop and a stream's reader, and could not be cancelled."""
        return self.streaming or not steps_done % _STEPS_BETWEEN_YIELDS

    def note_request(self) -> None:
        if self.state is WorkflowRunState.IN_PROGRESS:
            self.enter(WorkflowRunState.IN_PROGRESS_PENDING_REQUESTS)

    def result(self) -> WorkflowRunResult:
        return WorkflowRunResult(self._events, self._statuses)

    async def report(self, work: Callable[["Call"], Awaitable[WorkflowRunState]]) -> None:
        """Do the work between the opening and closing events."""
        self.stream_only(WorkflowEvent.started())
        self.enter(WorkflowRunState.IN_PROGRESS)
        try:
            self.enter(await work(self))
        except asyncio.CancelledError as error:
            task = asyncio.current_task()
            if task is None or task.cancelling():
                self.enter(WorkflowRunState.CANCELLED)
                raise
            # Passed on as it is, this would end a stream as if all were well.
            failure = RuntimeError("The run was not cancelled, but its code awaited something that was.")
            self._fail(failure)
            raise failure from error
        except Exception as error:
            self._fail(error)
            raise

    def _fail(self, error: Exception) -> None:
        details = WorkflowErrorDetails.from_exception(error, executor_id=self.failed_executor_id)
        self.emit(WorkflowEvent.failed(details))
        self.enter(WorkflowRunState.FAILED)
