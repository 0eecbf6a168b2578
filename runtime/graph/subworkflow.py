"""A workflow of either kind as an executor in a graph."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from runtime.checkpoints.codec import register_checkpoint_type
from runtime.child import Child
from runtime.events import FRAMEWORK, WorkflowEvent
from runtime.graph.context import WorkflowContext
from runtime.graph.executor import Executor, Handler
from runtime.graph.handlers import Signature
from runtime.graph.workflow import Workflow
from runtime.retry import RetryPolicy
from runtime.run import Request, Run
from runtime.runnable import Runnable

Context = WorkflowContext[Any, Any]


@dataclass
class SubWorkflowResponseMessage:
    data: Any
    source_event: WorkflowEvent


@dataclass
class SubWorkflowRequestMessage:
    """A child's question, for an executor of the parent to answer."""

    source_event: WorkflowEvent
    executor_id: str

    def create_response(self, data: Any) -> SubWorkflowResponseMessage:
        try:
            return SubWorkflowResponseMessage(Request(self.source_event).coerced(data), self.source_event)
        except ValueError as error:
            raise TypeError(str(error)) from error


@dataclass
class _Withdrawal:
    request_id: str


for _message_class in (SubWorkflowRequestMessage, SubWorkflowResponseMessage, _Withdrawal):
    register_checkpoint_type(_message_class, name=_message_class.__name__)


class WorkflowExecutor(Executor):
    """Runs a child workflow until it is idle, inside one superstep of the parent.

    A graph child is one run that takes every input; a functional child starts a run for each.
    """

    def __init__(
        self,
        workflow: Runnable,
        id: str,
        allow_direct_output: bool = False,
        propagate_request: bool = False,
        *,
        retry: RetryPolicy | None = None,
        timeout: float | None = None,
    ) -> None:
        if not isinstance(workflow, Runnable):
            raise TypeError(f"Expected a built workflow, got {type(workflow).__name__}. Call .build() first.")
        self.workflow = workflow
        self.allow_direct_output = allow_direct_output
        self.propagate_request = propagate_request
        super().__init__(id, retry=retry, timeout=timeout)
        self._handlers.insert(0, (lambda message: isinstance(message, _Withdrawal), self._take_withdrawal))

    def _declared_handlers(self) -> Iterable[tuple[Handler, Signature]]:
        outputs = self.workflow.output_types
        sends = ([] if self.allow_direct_output else outputs) + (
            [] if self.propagate_request else [SubWorkflowRequestMessage]
        )
        yields = outputs if self.allow_direct_output else []
        inputs = [each for each in self.workflow.input_types or [Any] if each is not SubWorkflowResponseMessage]
        return [
            (self._take_reply, Signature((SubWorkflowResponseMessage,), sends, yields)),
            *((self._take_input, Signature((accepted,), sends, yields)) for accepted in inputs),
            (self._take_answer, Signature((Any, Any), sends, yields)),
        ]

    def _annotations(self) -> Iterator[Any]:
        yield from self.workflow._annotations()

    def _describe(self) -> Any:
        return f"{self.type}({self.workflow._signature[:16]})"

    def to_dict(self) -> dict[str, Any]:
        child = self.workflow
        return {
            **super().to_dict(),
            "workflow": child.to_dict() if isinstance(child, Workflow) else {"name": child.name},
        }

    def _on_withdrawal(self, request_id: str) -> Any:
        return _Withdrawal(request_id)

    async def _take_input(self, message: Any, ctx: Context) -> None:
        name = self.id if self.workflow._continues_run else f"{self.id}:{ctx.invocation_id}"
        await self._advance(name, ctx, lambda run: run.start(message))

    async def _take_answer(self, request: Any, response: Any, ctx: Context) -> None:
        assert ctx.request_id is not None
        await self._resolve(ctx.request_id, ctx, lambda run, id: run.answer({id: response}))

    async def _take_reply(self, reply: SubWorkflowResponseMessage, ctx: Context) -> None:
        await self._resolve(reply.source_event.request_id, ctx, lambda run, id: run.answer({id: reply.data}))

    async def _take_withdrawal(self, withdrawal: _Withdrawal, ctx: Context) -> None:
        await self._resolve(withdrawal.request_id, ctx, lambda run, id: run.withdraw([id]))

    def _origin_key(self, request_id: str) -> str:
        """The state key that says which child asked, and under which id."""
        return f"_asked:{self.id}:{request_id}"

    async def _resolve(self, request_id: str, ctx: Context, apply: Callable[[Run, str], None]) -> None:
        origin = ctx.get_state(self._origin_key(request_id))
        if origin is None:
            message = f"'{self.id}' has no pending request '{request_id}', so the response was ignored."
            ctx._emit(WorkflowEvent.warning(message, code="UnknownRequest", executor_id=self.id))
            return
        name, child_id = origin
        await self._advance(name, ctx, lambda run: apply(run, child_id), request_id)

    async def _advance(self, name: str, ctx: Context, give: Callable[[Run], None], resolved: str | None = None) -> None:
        parent = ctx._run
        section = parent.ledger.section(f"child:{name}")
        child = await Child.open(self.workflow, section, parent, f"{parent.id_prefix}{name}:")
        child.take(ctx.invocation_id, give)
        await child.run.until_idle()
        # Nothing below suspends, so the outbox empties in the same commit that finishes this invocation.
        if resolved is not None:
            self._forget(resolved, ctx)
        for kind, data in child.outbox():
            if kind == "output":
                await (ctx.yield_output(data) if self.allow_direct_output else ctx.send_message(data))
            elif kind == "intermediate":
                ctx._emit(WorkflowEvent("intermediate", data, self.id, FRAMEWORK))
            elif kind == "request_withdrawn":
                for request_id in (data, f"{name}:{data}"):
                    if ctx.get_state(self._origin_key(request_id)) == [name, data]:
                        self._forget(request_id, ctx)
            elif data in child.run.requests:
                await self._pass_on(child.run.requests[data].event, name, ctx)
        child.empty_outbox()
        if not self.workflow._continues_run and not child.run.requests:
            section.discard()

    def _forget(self, request_id: str, ctx: Context) -> None:
        ctx.state.delete(self._origin_key(request_id))
        ctx._run.end_relay(request_id)
        if request_id in ctx._run.requests:
            ctx._run.withdraw_request(request_id)

    async def _pass_on(self, asked: WorkflowEvent, name: str, ctx: Context) -> None:
        request_id, parent = asked.request_id, ctx._run
        if request_id in parent.requests or request_id in parent.relayed or ctx.state.has(self._origin_key(request_id)):
            request_id = f"{name}:{request_id}"  # another child chose the same id
        ctx.set_state(self._origin_key(request_id), [name, asked.request_id])
        if self.propagate_request:
            await ctx.request_info(asked.data, asked.response_type, request_id=request_id)
            return
        parent.relay(WorkflowEvent.request_info(request_id, self.id, asked.data, asked.response_type))
        event = WorkflowEvent.request_info(request_id, asked.source_executor_id, asked.data, asked.response_type)
        await ctx.send_message(SubWorkflowRequestMessage(copy.deepcopy(event), self.id))
