"""The engine's errors.

WorkflowException
    WorkflowValidationError
        EdgeDuplicationError, TypeCompatibilityError, GraphConnectivityError
    WorkflowRunnerException
        WorkflowConvergenceException, StateConflictError, JoinDeadlockError
        WorkflowCheckpointException
            ReplayMismatchError
AgentError
    ModelError
        ModelRefusalError, TruncatedReplyError, BrokenStreamError
    StructuredOutputError
"""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from runtime.typecheck import type_name


class WorkflowException(Exception):
    """The base of the errors in building and running workflows."""


class ValidationTypeEnum(Enum):
    EDGE_DUPLICATION = "EDGE_DUPLICATION"
    EXECUTOR_DUPLICATION = "EXECUTOR_DUPLICATION"
    TYPE_COMPATIBILITY = "TYPE_COMPATIBILITY"
    GRAPH_CONNECTIVITY = "GRAPH_CONNECTIVITY"
    HANDLER_OUTPUT_ANNOTATION = "HANDLER_OUTPUT_ANNOTATION"
    OUTPUT_VALIDATION = "OUTPUT_VALIDATION"


class WorkflowValidationError(WorkflowException):
    """A graph that cannot be built."""

    def __init__(self, message: str, validation_type: ValidationTypeEnum) -> None:
        super().__init__(f"[{validation_type.value}] {message}")
        self.message = message
        self.validation_type = validation_type


class EdgeDuplicationError(WorkflowValidationError):
    def __init__(self, edge_id: str) -> None:
        super().__init__(
            f"The edge {edge_id} was added twice. Combine the two conditions into one edge.",
            ValidationTypeEnum.EDGE_DUPLICATION,
        )
        self.edge_id = edge_id


class TypeCompatibilityError(WorkflowValidationError):
    def __init__(
        self,
        source_executor_id: str,
        target_executor_id: str,
        source_types: Sequence[Any],
        target_types: Sequence[Any],
    ) -> None:
        sent, accepted = (" or ".join(map(type_name, types)) for types in (source_types, target_types))
        super().__init__(
            f"'{source_executor_id}' sends {sent}, but '{target_executor_id}' accepts only {accepted}.",
            ValidationTypeEnum.TYPE_COMPATIBILITY,
        )
        self.source_executor_id = source_executor_id
        self.target_executor_id = target_executor_id
        self.source_types = list(source_types)
        self.target_types = list(target_types)


class GraphConnectivityError(WorkflowValidationError):
    def __init__(self, message: str) -> None:
        super().__init__(message, ValidationTypeEnum.GRAPH_CONNECTIVITY)


class WorkflowRunnerException(WorkflowException):
    """A run that cannot go on."""


class WorkflowConvergenceException(WorkflowRunnerException):
    """A run still had messages after `max_iterations` supersteps."""


class WorkflowCheckpointException(WorkflowRunnerException):
    """A checkpoint could not be saved, found, read or applied."""


class ReplayMismatchError(WorkflowCheckpointException, ValueError):
    """A run cannot be replayed, because a recorded step or an answered question has changed."""


class StateConflictError(WorkflowRunnerException):
    """Two executors wrote different values to one state key in one superstep."""


class JoinDeadlockError(WorkflowRunnerException):
    """Joins hold messages and each waits for another."""


class AgentError(Exception):
    """An agent could not give an answer."""


class ModelError(AgentError):
    """A model call failed. `status` and `retry_after` (seconds) are set when the server gave them."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class ModelRefusalError(ModelError):
    """The model, or a content filter, declined to answer."""


class TruncatedReplyError(ModelError):
    """The reply reached the token limit."""


class BrokenStreamError(ModelError):
    """A streamed reply stopped before its end."""


class StructuredOutputError(AgentError):
    """No reply fitted the requested schema."""
