"""An agent as an executor in a graph."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from runtime.agents.base import BaseAgent, SupportsAgentRun
from runtime.agents.messages import AgentResponse, AgentResponseUpdate, AgentSession, Content, Message, as_messages
from runtime.checkpoints.codec import register_checkpoint_type
from runtime.copying import snapshot
from runtime.graph.context import WorkflowContext
from runtime.graph.executor import Executor
from runtime.graph.handlers import handler
from runtime.replay.recording import recorded
from runtime.retry import RetryPolicy


@dataclass
class AgentExecutorRequest:
    """With `should_respond=False`, the messages are only kept for the agent's next turn."""

    messages: list[Message]
    should_respond: bool = True


@dataclass
class AgentExecutorResponse:
    executor_id: str
    agent_response: AgentResponse
    full_conversation: list[Message] = field(default_factory=list)

    def with_text(self, text: str) -> "AgentExecutorResponse":
        """The same history with another reply."""
        reply = Message("assistant", text)
        history = self.full_conversation[: max(len(self.full_conversation) - len(self.agent_response.messages), 0)]
        return AgentExecutorResponse(self.executor_id, AgentResponse([reply]), [*history, reply])


for _class in (AgentExecutorRequest, AgentExecutorResponse):
    register_checkpoint_type(_class, name=_class.__name__)

Context = WorkflowContext[AgentExecutorResponse, AgentResponse | AgentResponseUpdate]


def _begins_with(messages: list[Message], opening: list[Message]) -> bool:
    return messages[: len(opening)] == opening


class AgentExecutor(Executor):
    """Yields the agent's response and sends it on. The conversation is kept in the run's state."""

    def __init__(
        self,
        agent: SupportsAgentRun,
        *,
        session: Any = None,
        id: str | None = None,
        context_mode: Literal["full", "last_agent", "custom"] | None = None,
        context_filter: Callable[[list[Message]], list[Message]] | None = None,
        retry: RetryPolicy | None = None,
        timeout: float | None = None,
    ) -> None:
        if context_mode not in (None, "full", "last_agent", "custom"):
            raise ValueError(f"context_mode is 'full', 'last_agent' or 'custom', not {context_mode!r}.")
        if (context_mode == "custom") != (context_filter is not None):
            raise ValueError("context_mode='custom' and context_filter go together.")
        super().__init__(id or agent.name or agent.id, retry=retry, timeout=timeout)
        self.agent = agent
        self._first_session = session
        self._context_mode = context_mode
        self._context_filter = context_filter
        self._session_key, self._unread_key = f"_session:{self.id}", f"_unread:{self.id}"

    def _annotations(self) -> Iterator[Any]:
        if not isinstance(described := getattr(self.agent, "response_format", None), Mapping):
            yield described
        if workflow := getattr(self.agent, "workflow", None):
            yield from workflow._annotations()

    @handler
    async def from_text(self, text: str, ctx: Context) -> None:
        await self._respond(as_messages(text), ctx)

    @handler
    async def from_message(self, message: Message, ctx: Context) -> None:
        await self._respond([message], ctx)

    @handler
    async def from_messages(self, messages: list[str | Message], ctx: Context) -> None:
        await self._respond(as_messages(messages), ctx)

    @handler
    async def from_request(self, request: AgentExecutorRequest, ctx: Context) -> None:
        if request.should_respond:
            await self._respond(as_messages(request.messages), ctx)
        else:
            ctx.set_state(self._unread_key, [*ctx.get_state(self._unread_key, []), *as_messages(request.messages)])

    @handler
    async def from_response(self, earlier: AgentExecutorResponse, ctx: Context) -> None:
        if self._context_filter is not None:
            await self._respond(self._context_filter(earlier.full_conversation), ctx)
        elif self._context_mode == "last_agent":
            await self._respond(earlier.agent_response.messages, ctx)
        else:
            await self._respond(earlier.full_conversation, ctx, whole_conversation=True)

    async def _respond(self, messages: list[Message], ctx: Context, whole_conversation: bool = False) -> None:
        async def read_unread() -> list[Message]:
            return list(ctx.get_state(self._unread_key, []))

        # Recorded, because more may arrive while this invocation waits for an approval.
        unread = await recorded("unread", None, read_unread)
        messages = [*unread, *messages]
        session = ctx.get_state(self._session_key) or snapshot(self._first_session) or self.agent.create_session()
        if whole_conversation and isinstance(session, AgentSession) and _begins_with(messages, session.messages):
            session.messages = []  # a loop has brought the agent's own history back to it
        if isinstance(self.agent, BaseAgent):
            response = await self._run_agent(messages, session, ctx)
        else:
            response, session = await recorded("agent", messages, lambda: self._run_foreign(messages, session, ctx))
        ctx.set_state(self._session_key, session)
        if unread:
            ctx.set_state(self._unread_key, ctx.get_state(self._unread_key, [])[len(unread) :])
        await ctx.send_message(AgentExecutorResponse(self.id, response, [*messages, *response.messages]))

    async def _run_agent(self, messages: list[Message], session: Any, ctx: Context, **options: Any) -> AgentResponse:
        if not ctx.is_streaming():
            response: AgentResponse = await self.agent.run(messages, session=session, **options)
            await ctx.yield_output(response)
            return response
        stream = self.agent.run(messages, stream=True, session=session, **options)
        streamed = False
        async for update in stream:
            if not getattr(update, "replayed", False):  # the run's caller has had those
                streamed = True
                await ctx.yield_output(update)
        final: AgentResponse = await stream.get_final_response()
        if not streamed and final.text:  # the reply came from the record
            await ctx.yield_output(AgentResponseUpdate([Content.from_text(final.text)], author_name=self.agent.name))
        return final

    async def _run_foreign(self, messages: list[Message], session: Any, ctx: Context) -> tuple[AgentResponse, Any]:
        """Another library's agent records nothing itself, so its whole turn is one call."""
        return await self._run_agent(messages, session, ctx, **ctx._run.agent_options), session
