"""Stepwell's workflow engine. Everything public is importable from here."""

from runtime.checkpoints.codec import register_checkpoint_type
from runtime.checkpoints.ledger import Ledger, fold_changes, snapshot_is_due
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage, InMemoryCheckpointStorage
from runtime.errors import (
    EdgeDuplicationError,
    GraphConnectivityError,
    JoinDeadlockError,
    StateConflictError,
    TypeCompatibilityError,
    ValidationTypeEnum,
    WorkflowCheckpointException,
    WorkflowConvergenceException,
    WorkflowException,
    WorkflowRunnerException,
    WorkflowValidationError,
)
from runtime.events import WorkflowErrorDetails, WorkflowEvent, WorkflowEventSource, WorkflowRunState
from runtime.graph.builder import WorkflowBuilder
from runtime.graph.context import WorkflowContext
from runtime.graph.edges import Case, Default
from runtime.graph.executor import Executor
from runtime.graph.function_executor import FunctionExecutor, executor
from runtime.graph.handlers import handler, response_handler
from runtime.graph.workflow import Workflow
from runtime.host import Host
from runtime.result import WorkflowRunResult
from runtime.retry import RetryPolicy
from runtime.stream import ResponseStream

__all__ = [
    "Case",
    "CheckpointStorage",
    "Default",
    "EdgeDuplicationError",
    "Executor",
    "FunctionExecutor",
    "GraphConnectivityError",
    "Host",
    "InMemoryCheckpointStorage",
    "JoinDeadlockError",
    "Ledger",
    "ResponseStream",
    "RetryPolicy",
    "StateConflictError",
    "TypeCompatibilityError",
    "ValidationTypeEnum",
    "Workflow",
    "WorkflowBuilder",
    "WorkflowCheckpoint",
    "WorkflowCheckpointException",
    "WorkflowContext",
    "WorkflowConvergenceException",
    "WorkflowErrorDetails",
    "WorkflowEvent",
    "WorkflowEventSource",
    "WorkflowException",
    "WorkflowRunResult",
    "WorkflowRunState",
    "WorkflowRunnerException",
    "WorkflowValidationError",
    "executor",
    "fold_changes",
    "handler",
    "register_checkpoint_type",
    "response_handler",
    "snapshot_is_due",
]
