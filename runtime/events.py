"""What a run tells its observers."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, Self

from typing_extensions import TypeVar

from runtime.copying import snapshot

DataT = TypeVar("DataT", default=Any)


class WorkflowRunState(str, Enum):
    STARTED = "STARTED"
    IN_PROGRESS = "IN_PROGRESS"
    IN_PROGRESS_PENDING_REQUESTS = "IN_PROGRESS_PENDING_REQUESTS"
    IDLE = "IDLE"
    IDLE_WITH_PENDING_REQUESTS = "IDLE_WITH_PENDING_REQUESTS"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


class WorkflowEventSource(str, Enum):
    FRAMEWORK = "FRAMEWORK"
    EXECUTOR = "EXECUTOR"


FRAMEWORK = WorkflowEventSource.FRAMEWORK
EXECUTOR = WorkflowEventSource.EXECUTOR


@dataclass
class WorkflowErrorDetails:
    error_type: str
    message: str
    traceback: str | None = None
    executor_id: str | None = None
    extra: dict[str, Any] | None = None

    @classmethod
    def from_exception(cls, error: BaseException, *, executor_id: str | None = None) -> Self:
        name = type(error).__name__
        return cls(name, str(error) or name, "".join(traceback.format_exception(error)), executor_id)


class WorkflowEvent(Generic[DataT]):
    """One thing that happened in a run. `type` says which of the other fields are set."""

    __slots__ = ("_request", "data", "details", "executor_id", "iteration", "origin", "state", "type")
    _request: tuple[str, str, Any]

    def __init__(
        self,
        type: str,
        data: Any = None,
        executor_id: str | None = None,
        origin: WorkflowEventSource = EXECUTOR,
        iteration: int | None = None,
        state: WorkflowRunState | None = None,
        details: WorkflowErrorDetails | None = None,
    ) -> None:
        self.type = type
        self.data: DataT = data
        self.executor_id = executor_id
        self.origin = origin
        self.iteration = iteration
        self.state = state
        self.details = details

    def __repr__(self) -> str:
        names = ("executor_id", "iteration", "state", "data")
        shown = "".join(f", {name}={value!r}" for name in names if (value := getattr(self, name)) is not None)
        return f"WorkflowEvent({self.type!r}{shown})"

    def _asked(self) -> tuple[str, str, Any]:
        if self.type != "request_info" or not hasattr(self, "_request"):
            raise RuntimeError(f"Only request_info events describe a request; this one is '{self.type}'.")
        return self._request

    @property
    def request_id(self) -> str:
        return self._asked()[0]

    @property
    def source_executor_id(self) -> str:
        return self._asked()[1]

    @property
    def response_type(self) -> Any:
        return self._asked()[2]

    @property
    def request_type(self) -> Any:
        self._asked()
        return type(self.data)

    @classmethod
    def request_info(cls, request_id: str, source_executor_id: str, request_data: Any, response_type: Any) -> Self:
        event = cls("request_info", request_data, source_executor_id, FRAMEWORK)
        event._request = (request_id, source_executor_id, response_type)
        return event

    @classmethod
    def started(cls) -> Self:
        return cls("started", None, None, FRAMEWORK)

    @classmethod
    def status(cls, state: WorkflowRunState) -> Self:
        return cls("status", None, None, FRAMEWORK, None, state)

    @classmethod
    def failed(cls, details: WorkflowErrorDetails) -> Self:
        return cls("failed", details, details.executor_id, FRAMEWORK, details=details)

    @classmethod
    def warning(cls, message: str, *, code: str = "Warning", executor_id: str | None = None) -> Self:
        """`code` becomes `details.error_type`, for programs that tell warnings apart."""
        details = WorkflowErrorDetails(code, message, executor_id=executor_id)
        return cls("warning", message, executor_id, FRAMEWORK, details=details)

    @classmethod
    def output(cls, executor_id: str, data: Any) -> Self:
        return cls("output", data, executor_id, FRAMEWORK)

    @classmethod
    def intermediate(cls, executor_id: str, data: Any) -> Self:
        return cls("intermediate", data, executor_id, FRAMEWORK)

    @classmethod
    def superstep_started(cls, iteration: int) -> Self:
        return cls("superstep_started", None, None, FRAMEWORK, iteration)

    @classmethod
    def superstep_completed(cls, iteration: int) -> Self:
        return cls("superstep_completed", None, None, FRAMEWORK, iteration)

    @classmethod
    def executor_invoked(cls, executor_id: str, data: Any = None) -> Self:
        return cls("executor_invoked", data, executor_id, FRAMEWORK)

    @classmethod
    def executor_completed(cls, executor_id: str, data: Any = None) -> Self:
        return cls("executor_completed", data, executor_id, FRAMEWORK)

    @classmethod
    def executor_bypassed(cls, executor_id: str, data: Any = None) -> Self:
        return cls("executor_bypassed", data, executor_id, FRAMEWORK)

    @classmethod
    def executor_failed(cls, executor_id: str, details: WorkflowErrorDetails) -> Self:
        return cls("executor_failed", details, executor_id, FRAMEWORK, details=details)


Emit = Callable[[WorkflowEvent], None]

_ENGINE_ONLY = frozenset({"started", "status", "failed", "output", "intermediate", "request_info", "request_withdrawn"})


def as_custom_event(event: WorkflowEvent, executor_id: str) -> WorkflowEvent:
    """A user's event, or a warning in its place if it would pass for the run's own status or result."""
    if event.type in _ENGINE_ONLY:
        message = f"'{executor_id}' tried to add a '{event.type}' event, which only the engine makes. It was ignored."
        return WorkflowEvent.warning(message, code="ReservedEvent", executor_id=executor_id)
    return WorkflowEvent(
        event.type,
        snapshot(event.data),
        event.executor_id or executor_id,
        EXECUTOR,
        event.iteration,
        event.state,
        event.details,
    )
