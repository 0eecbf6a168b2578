"""What every agent has: a name, sessions, context providers and two ways to deliver a reply."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, overload, runtime_checkable
from uuid import uuid4

from runtime.agents.messages import AgentResponse, AgentResponseUpdate, AgentSession, Message
from runtime.replay.recording import recorded
from runtime.stream import ResponseStream

OnUpdate = Callable[[AgentResponseUpdate], None]


def stream_again(messages: list[Message], on_update: OnUpdate | None) -> None:
    for message in messages:
        if on_update is not None and message.role == "assistant" and message.text:
            on_update(AgentResponseUpdate(message.parts("text"), author_name=message.author_name, replayed=True))


@runtime_checkable
class SupportsAgentRun(Protocol):
    id: str
    name: str | None
    description: str | None

    def run(self, messages: Any = None, *, stream: Any = False, session: Any = None) -> Any: ...

    def create_session(self) -> Any: ...


@dataclass
class SessionContext:
    """What a context provider sees of one run, and may add to before it."""

    input_messages: list[Message]
    instructions: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    response: AgentResponse | None = None


class ContextProvider:
    """Override either method. `state` is the session's, and lasts as long as it does."""

    async def before_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None: ...

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None: ...


class BaseAgent(ABC):
    def __init__(
        self, name: str | None, description: str | None, context_providers: Sequence[Any] | None, id: str | None = None
    ) -> None:
        self.id = id or str(uuid4())
        self.name = name
        self.description = description
        self.context_providers = list(context_providers or ())

    def create_session(self) -> AgentSession:
        return AgentSession()

    @overload
    def run(
        self, messages: Any = ..., *, stream: Literal[False] = ..., **options: Any
    ) -> Coroutine[Any, Any, AgentResponse]: ...
    @overload
    def run(
        self, messages: Any = ..., *, stream: Literal[True], **options: Any
    ) -> ResponseStream[AgentResponseUpdate, AgentResponse]: ...
    def run(self, messages: Any = None, *, stream: bool = False, **options: Any) -> Any:
        """Await the response or, with `stream=True`, iterate over its updates.

        `on_update=` is called with each new one: what it did with those that are replayed stays done.
        """
        on_update: OnUpdate | None = options.pop("on_update", None)

        def notify(update: AgentResponseUpdate) -> None:
            if on_update is not None and not update.replayed:
                on_update(update)

        if not stream:
            return self._respond(messages, None if on_update is None else notify, **options)

        def produce(push: OnUpdate) -> Coroutine[Any, Any, AgentResponse]:
            def deliver(update: AgentResponseUpdate) -> None:
                push(update)
                notify(update)

            return self._respond(messages, deliver, **options)

        return ResponseStream(produce)

    @abstractmethod
    async def _respond(
        self, messages: Any, on_update: OnUpdate | None, *args: Any, **options: Any
    ) -> AgentResponse: ...

    async def _exchange(
        self,
        asked: list[Message],
        session: AgentSession | None,
        respond: Callable[[SessionContext, AgentSession], Awaitable[AgentResponse]],
        on_update: OnUpdate | None,
        *,
        identity: Any,
        setting: Any = None,
    ) -> AgentResponse:
        """One recorded turn of a conversation. A replay streams the same text, and leaves the same session."""
        conversation = session or AgentSession()

        async def work() -> tuple[AgentResponse, dict[str, Any]]:
            context = SessionContext(asked)
            await self._notify("before_run", self.context_providers, conversation, context)
            context.response = response = await respond(context, conversation)
            await self._notify("after_run", self.context_providers[::-1], conversation, context)
            return response, conversation.state if session and self.context_providers else {}

        # The session is no part of the identity: by the time of a replay it may hold this very exchange.
        response, state = await recorded(
            "agent",
            identity,
            work,
            setting=(conversation.messages, conversation.state, setting),
            replayed=lambda result: stream_again(result[0].messages, on_update),
        )
        conversation.remember(asked, response, state)
        return response

    async def _notify(self, hook: str, providers: list[Any], session: AgentSession, context: SessionContext) -> None:
        for provider in providers:
            if hasattr(provider, hook):
                await getattr(provider, hook)(agent=self, session=session, context=context, state=session.state)
