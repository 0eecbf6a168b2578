"""The tool loop: call the model, run the tools that it asks for, and repeat until it answers."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from runtime.agents.base import OnUpdate, stream_again
from runtime.agents.client import ChatClient
from runtime.agents.messages import AgentResponse, AgentResponseUpdate, Content, Message, ToolApproval, Usage
from runtime.agents.schemas import Schema, as_text, without_fence
from runtime.agents.tools import Tool
from runtime.coercion import coerce
from runtime.copying import clone
from runtime.errors import AgentError, StructuredOutputError, WorkflowException
from runtime.replay.recording import recorded
from runtime.replay.scope import active_scope

Approver = Callable[[Content], Awaitable[ToolApproval | bool]]


@dataclass
class ToolLoop:
    name: str | None
    client: ChatClient
    tools: dict[str, Tool]
    schema: Schema | None
    options: Mapping[str, Any]
    tool_extras: Mapping[str, Any]
    max_turns: int
    output_retries: int
    raise_tool_errors: bool
    approve: Approver | None
    on_update: OnUpdate | None
    earlier: list[Message]
    response: AgentResponse = field(default_factory=AgentResponse)

    async def run(self) -> AgentResponse:
        messages = self.response.messages
        calls, decisions = _unanswered_calls(self.earlier)
        turn = misfits = 0
        while True:
            if calls:
                if undecided := self._undecided(calls, decisions):
                    self.response.user_input_requests = [call.to_approval_request() for call in undecided]
                    return self.response
                messages.append(Message("tool", await self._use_tools(turn, calls, decisions), author_name=self.name))
            turn += 1
            reply, misfit = await self._call_model(turn, misfits)
            messages.append(reply)
            calls, decisions = reply.parts("function_call"), {}
            if misfit:
                misfits += 1
                messages.append(
                    Message("user", f"That reply does not fit the schema ({misfit}). Send only corrected JSON.")
                )
            elif not calls:
                return self.response

    async def _call_model(self, turn: int, misfits: int) -> tuple[Message, str | None]:
        """The reply, and why it does not fit the schema, if it does not."""
        last_try = misfits == self.output_retries
        # A server that enforces a schema may let the model call no tool, which would then make up its answer.
        enforced = self.schema if misfits or not self.tools else None

        async def work() -> tuple[Message, Usage]:
            reply, usage = await self.client.complete(
                [*self.earlier, *self.response.messages],
                tools=list(self.tools.values()),
                schema=None if enforced is None else enforced.json,
                options=self.options,
                on_text=None if self.on_update is None else self._pass_on,
            )
            reply.author_name = self.name
            # A reply that ends the loop in failure is not recorded, so that a retry asks the model again.
            misfit = self._misfit(reply)
            if misfit and (last_try or turn >= self.max_turns):
                raise StructuredOutputError(f"The model's reply does not fit the schema ({misfit}): {reply.text[:300]}")
            if turn >= self.max_turns and reply.parts("function_call"):
                raise AgentError(f"The agent was still calling tools after {self.max_turns} model calls (max_turns).")
            return reply, usage

        def report(result: tuple[Message, Usage]) -> tuple[str, Any]:
            return "model_called", {"agent": self.name, "text": result[0].text, "usage": asdict(result[1])}

        reply, usage = await recorded(
            "model", turn, work, report, replayed=lambda result: stream_again([result[0]], self.on_update)
        )
        self.response.usage += usage
        return reply, self._misfit(reply)

    def _pass_on(self, text: str) -> None:
        assert self.on_update is not None
        self.on_update(AgentResponseUpdate([Content.from_text(text)], author_name=self.name))

    def _misfit(self, reply: Message) -> str | None:
        if self.schema is not None and not reply.parts("function_call"):
            try:
                self.schema.parse(without_fence(reply.text))
            except ValueError as error:
                return str(error)
        return None

    def _objection(self, call: Content) -> str | None:
        """Why a call cannot be made. The model is told, and may correct itself."""
        if call.name not in self.tools:
            return f"Error: there is no tool '{call.name}'. The tools are: {', '.join(self.tools) or 'none'}."
        try:
            self.tools[call.name].check(call.arguments)
        except ValueError as error:
            return f"Error: wrong arguments for '{call.name}' ({error})."
        return None

    def _needs_approval(self, call: Content) -> bool:
        return call.name in self.tools and self.tools[call.name].needs_approval and self._objection(call) is None

    def _undecided(self, calls: list[Content], decisions: dict[str | None, ToolApproval]) -> list[Content]:
        """The calls that only the agent's caller can decide, there being no run to pause."""
        if self.approve is not None or active_scope() is not None:
            return []
        return [call for call in calls if call.call_id not in decisions and self._needs_approval(call)]

    async def _use_tools(
        self, turn: int, calls: list[Content], decisions: dict[str | None, ToolApproval]
    ) -> list[Content]:
        uses = [self._use_tool((turn, index), call, decisions.get(call.call_id)) for index, call in enumerate(calls)]
        results = []
        for call, outcome in zip(calls, await asyncio.gather(*uses, return_exceptions=True), strict=True):
            if isinstance(outcome, BaseException):
                raise outcome
            results.append(Content.from_function_result(call.call_id, result=outcome))
        return results

    async def _decide(self, call: Content) -> ToolApproval:
        scope, request = active_scope(), call.to_approval_request()
        if self.approve is not None:
            decision: ToolApproval = coerce(await self.approve(request), ToolApproval)
        else:
            assert scope is not None
            decision = await scope.execution.ask(scope, request, ToolApproval)
        return decision

    async def _use_tool(self, position: tuple[int, int], call: Content, decision: ToolApproval | None) -> str:
        async def decide() -> ToolApproval:
            return await self._decide(call)

        if decision is None and self._needs_approval(call):
            decision = await recorded("approval", position, decide)
        if decision is not None and not decision.approved:
            return f"The call was not approved. {decision.reason or ''}".strip()
        note = ""
        if decision is not None and decision.arguments not in (None, call.arguments):
            call = Content("function_call", None, call.call_id, call.name, decision.arguments)
            note = f"A reviewer changed the arguments to {as_text(call.arguments)}. "
        if objection := self._objection(call):
            return note + objection

        def report(result: str) -> tuple[str, Any]:
            return "tool_called", {
                "agent": self.name,
                "tool": call.name,
                "arguments": clone(call.arguments),
                "result": result,
            }

        return note + await recorded("tool", position, lambda: self._invoke(call), report)

    async def _invoke(self, call: Content) -> str:
        tool = self.tools[call.name or ""]
        try:
            return as_text(await tool.invoke(tool.check(call.arguments), self.tool_extras))
        except Exception as error:
            if self.raise_tool_errors or isinstance(error, WorkflowException):
                raise
            return f"Error: '{tool.name}' failed with {type(error).__name__}: {error}"


def _unanswered_calls(conversation: list[Message]) -> tuple[list[Content], dict[str | None, ToolApproval]]:
    """The calls at which a conversation stopped, and the decisions that have come since."""
    calls: dict[str | None, Content] = {}
    decisions: dict[str | None, ToolApproval] = {}
    for message in conversation:
        if asked := message.parts("function_call"):
            calls, decisions = {call.call_id: call for call in asked}, {}
        elif calls and message.text:
            raise ValueError(f"The tool calls {', '.join(map(str, calls))} need a decision before the next message.")
        for result in message.parts("function_result"):
            calls.pop(result.call_id, None)
        for decision in (each for each in message.contents if isinstance(each, ToolApproval)):
            if decision.call_id not in calls:
                raise ValueError(
                    f"No tool call with the id {decision.call_id!r} awaits a decision. "
                    "Pass the session, or the earlier messages, together with the approval."
                )
            decisions[decision.call_id] = decision
    return list(calls.values()), decisions
