"""What a handler can do: send, yield, ask, and use state."""

import asyncio
import logging
from typing import TYPE_CHECKING, Any, Generic, Never
from uuid import uuid4

from typing_extensions import TypeVar

from runtime.copying import IMMUTABLE, snapshot
from runtime.events import FRAMEWORK, WorkflowEvent, as_custom_event
from runtime.graph.invocation import Invocation, Sent
from runtime.graph.state import StateView
from runtime.graph.suspension import InvocationStage
from runtime.replay.execution import Execution
from runtime.replay.scope import Scope, active_scope
from runtime.run import Request

if TYPE_CHECKING:
    from runtime.graph.run import GraphRun

logger = logging.getLogger("runtime")

OutT = TypeVar("OutT", default=Never)
WorkflowOutT = TypeVar("WorkflowOutT", default=Never)


class WorkflowContext(Generic[OutT, WorkflowOutT]):
    """One attempt at one invocation. What it does takes effect only if the handler returns."""

    __slots__ = ("_events", "_execution", "_invocation", "_live", "_paused", "_run", "_sent", "_state", "_yielded")

    def __init__(self, run: "GraphRun", invocation: Invocation, live: bool = True) -> None:
        self._run = run
        self._invocation = invocation
        self._live = live  # False while an attempt may yet be repeated: its events are held back
        self._sent: list[Sent] = []
        self._yielded: list[Any] = []
        self._events: list[WorkflowEvent] = []
        self._state: StateView | None = None
        self._execution: Execution | None = None
        self._paused = False

    async def send_message(self, message: OutT, target_id: str | None = None) -> None:
        """Queue a message for the next superstep. `target_id` picks one of the existing edges."""
        if self._invocation.finished:
            raise self._too_late()
        seen = message if type(message) in IMMUTABLE else snapshot(message, self._run.reuse)
        self._sent.append((message, seen, target_id))

    async def yield_output(self, output: WorkflowOutT) -> None:
        """Give the caller a result. The run goes on."""
        if self._invocation.finished:
            raise self._too_late()
        executor_id = self._invocation.executor.id
        seen = snapshot(output)
        self._yielded.append(seen)
        kind = self._run.graph.yield_kind(executor_id)
        if kind is not None:
            self._emit(WorkflowEvent(kind, seen, executor_id, FRAMEWORK))

    async def request_info(self, request_data: Any, response_type: Any, *, request_id: str | None = None) -> None:
        """Ask the outside world. This returns at once; the answer goes to a `@response_handler`."""
        if self._invocation.finished:
            raise self._too_late()
        executor = self._invocation.executor
        request_id = str(uuid4()) if request_id is None else request_id
        request = Request(WorkflowEvent.request_info(request_id, executor.id, snapshot(request_data), response_type))
        self._run.reserve(request)
        if not executor._takes_responses_to(request_data):
            logger.warning("'%s' has no @response_handler for %s.", executor.id, type(request_data).__name__)
        self._emit(request.as_event())

    async def ask(self, request_data: Any, response_type: Any, *, request_id: str | None = None) -> Any:
        """Give the answer to a question, suspending this invocation until there is one.

        The rest of the graph goes on meanwhile. The handler then runs again from its top; its agents'
        finished calls and its earlier questions are not repeated.
        """
        scope = active_scope()
        if scope is None or scope.execution is not self._execution:
            raise RuntimeError("ctx.ask() works only while the handler that was given this context is running.")
        return await scope.execution.ask(scope, request_data, response_type, request_id)

    def _too_late(self) -> RuntimeError:
        return RuntimeError(
            f"The handler of '{self._invocation.executor.id}' has returned, so its context can do nothing more. "
            "Await the task that uses it inside the handler."
        )

    def _scope(self) -> Scope | None:
        if self._execution is None:
            if (
                self._invocation.finished
                or asyncio._get_running_loop() is not self._run.loop
                or not asyncio.current_task()
            ):
                return None
            stage = InvocationStage.of(self._run, self._invocation)
            self._execution = Execution(stage.journal, stage)
        return self._execution.root._scope()

    async def _close(self, error: BaseException | None) -> bool:
        """End the attempt. True if it paused at a question."""
        if self._execution is not None and not isinstance(error, GeneratorExit):
            self._paused = await self._execution.close(error)
        return self._paused

    async def add_event(self, event: WorkflowEvent) -> None:
        self._emit(as_custom_event(event, self._invocation.executor.id))

    async def commit(self) -> None:
        """Make the run so far durable. Call it before an effect that a restart must not reach differently."""
        await self._run.commit()

    def _emit(self, event: WorkflowEvent) -> None:
        self._events.append(event)
        if self._live:
            self._run.show(event)

    @property
    def state(self) -> StateView:
        if self._state is None:
            self._state = StateView(self._run.state, self._invocation.executor.id)
        return self._state

    def get_state(self, key: str, default: Any = None) -> Any:
        return self.state.get(key, default)

    def set_state(self, key: str, value: Any) -> None:
        if self._invocation.finished:
            raise self._too_late()
        self.state.set(key, value)

    @property
    def source_executor_ids(self) -> list[str]:
        return list(self._invocation.sources)

    def get_source_executor_id(self) -> str:
        sources = self._invocation.sources
        if len(sources) > 1:
            raise RuntimeError("This message has several sources. Use source_executor_ids.")
        return sources[0]

    @property
    def request_id(self) -> str | None:
        """In a response handler, the id of the request that was answered."""
        answers = self._invocation.answers
        return None if answers is None else answers[0]

    @property
    def invocation_id(self) -> int:
        """Unique within the run, and the same for every attempt and after a restore."""
        return self._invocation.number

    @property
    def superstep(self) -> int:
        return self._run.iteration + 1

    @property
    def services(self) -> Any:
        """Whatever the program gave to `Workflow.drive()` for this run."""
        return self._run.services

    def is_streaming(self) -> bool:
        return self._run.call.streaming
