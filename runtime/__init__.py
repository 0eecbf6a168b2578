"""Stepwell's workflow engine. Everything public is importable from here."""

from runtime.agents.agent import Agent
from runtime.agents.base import ContextProvider, SessionContext, SupportsAgentRun
from runtime.agents.client import ChatClient, OpenAIChatClient
from runtime.agents.executor import AgentExecutor, AgentExecutorRequest, AgentExecutorResponse
from runtime.agents.messages import (
    AgentResponse,
    AgentResponseUpdate,
    AgentSession,
    Content,
    Message,
    ToolApproval,
    Usage,
)
from runtime.agents.schemas import check_json_schema
from runtime.agents.tools import FunctionTool, Tool, tool
from runtime.agents.workflow_agent import FunctionalWorkflowAgent, WorkflowAgent
from runtime.checkpoints.codec import register_checkpoint_type
from runtime.checkpoints.files import FileCheckpointStorage
from runtime.checkpoints.ledger import Ledger, fold_changes, snapshot_is_due
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage, InMemoryCheckpointStorage
from runtime.errors import (
    AgentError,
    BrokenStreamError,
    EdgeDuplicationError,
    GraphConnectivityError,
    JoinDeadlockError,
    ModelError,
    ModelRefusalError,
    ReplayMismatchError,
    StateConflictError,
    StructuredOutputError,
    TruncatedReplyError,
    TypeCompatibilityError,
    ValidationTypeEnum,
    WorkflowCheckpointException,
    WorkflowConvergenceException,
    WorkflowException,
    WorkflowRunnerException,
    WorkflowValidationError,
)
from runtime.events import WorkflowErrorDetails, WorkflowEvent, WorkflowEventSource, WorkflowRunState
from runtime.functional.context import RunContext, get_run_context
from runtime.functional.step import step
from runtime.functional.workflow import FunctionalWorkflow, FunctionalWorkflowDefinition, workflow
from runtime.graph.builder import WorkflowBuilder
from runtime.graph.context import WorkflowContext
from runtime.graph.edges import (
    Case,
    Default,
    EdgeGroup,
    FanInEdgeGroup,
    FanOutEdgeGroup,
    JoinEdgeGroup,
    MultiSelectionEdgeGroup,
    SingleEdgeGroup,
    SwitchCaseEdgeGroup,
)
from runtime.graph.executor import Executor
from runtime.graph.function_executor import FunctionExecutor, executor
from runtime.graph.handlers import handler, response_handler
from runtime.graph.subworkflow import SubWorkflowRequestMessage, SubWorkflowResponseMessage, WorkflowExecutor
from runtime.graph.viz import WorkflowViz
from runtime.graph.workflow import Workflow
from runtime.host import Host
from runtime.inspection import Position, checked_response, holds_work, open_requests, positions
from runtime.replay.recording import get_call_number, recorded
from runtime.result import WorkflowRunResult
from runtime.retry import RetryPolicy
from runtime.stream import ResponseStream

__all__ = [
    "Agent",
    "AgentError",
    "AgentExecutor",
    "AgentExecutorRequest",
    "AgentExecutorResponse",
    "AgentResponse",
    "AgentResponseUpdate",
    "AgentSession",
    "BrokenStreamError",
    "Case",
    "ChatClient",
    "CheckpointStorage",
    "Content",
    "ContextProvider",
    "Default",
    "EdgeDuplicationError",
    "EdgeGroup",
    "Executor",
    "FanInEdgeGroup",
    "FanOutEdgeGroup",
    "FileCheckpointStorage",
    "FunctionExecutor",
    "FunctionTool",
    "FunctionalWorkflow",
    "FunctionalWorkflowAgent",
    "FunctionalWorkflowDefinition",
    "GraphConnectivityError",
    "Host",
    "InMemoryCheckpointStorage",
    "JoinDeadlockError",
    "JoinEdgeGroup",
    "Ledger",
    "Message",
    "ModelError",
    "ModelRefusalError",
    "MultiSelectionEdgeGroup",
    "OpenAIChatClient",
    "Position",
    "ReplayMismatchError",
    "ResponseStream",
    "RetryPolicy",
    "RunContext",
    "SessionContext",
    "SingleEdgeGroup",
    "StateConflictError",
    "StructuredOutputError",
    "SubWorkflowRequestMessage",
    "SubWorkflowResponseMessage",
    "SupportsAgentRun",
    "SwitchCaseEdgeGroup",
    "Tool",
    "ToolApproval",
    "TruncatedReplyError",
    "TypeCompatibilityError",
    "Usage",
    "ValidationTypeEnum",
    "Workflow",
    "WorkflowAgent",
    "WorkflowBuilder",
    "WorkflowCheckpoint",
    "WorkflowCheckpointException",
    "WorkflowContext",
    "WorkflowConvergenceException",
    "WorkflowErrorDetails",
    "WorkflowEvent",
    "WorkflowEventSource",
    "WorkflowException",
    "WorkflowExecutor",
    "WorkflowRunResult",
    "WorkflowRunState",
    "WorkflowRunnerException",
    "WorkflowValidationError",
    "WorkflowViz",
    "check_json_schema",
    "checked_response",
    "executor",
    "fold_changes",
    "get_call_number",
    "get_run_context",
    "handler",
    "holds_work",
    "open_requests",
    "positions",
    "recorded",
    "register_checkpoint_type",
    "response_handler",
    "snapshot_is_due",
    "step",
    "tool",
    "workflow",
]
