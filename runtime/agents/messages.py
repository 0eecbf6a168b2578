"""What agents say and hear."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import uuid4

from runtime.checkpoints.codec import register_checkpoint_type


@dataclass
class ToolApproval:
    """A decision on a tool call. `arguments` replace the model's; `reason` is told to the model."""

    approved: bool
    arguments: dict[str, Any] | None = None
    reason: str | None = None
    call_id: str | None = None

    @classmethod
    def from_bool(cls, approved: bool) -> Self:
        return cls(approved)


@dataclass
class Content:
    """Part of a message: `text`, `function_call`, `function_result` or `function_approval_request`."""

    type: str
    text: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    result: Any = None

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls("text", text)

    @classmethod
    def from_function_call(cls, call_id: str, name: str, *, arguments: Any = None) -> Self:
        return cls("function_call", None, call_id, name, arguments)

    @classmethod
    def from_function_result(cls, call_id: str | None, *, result: Any = None) -> Self:
        return cls("function_result", call_id=call_id, result=result)

    @property
    def id(self) -> str | None:
        return self.call_id

    @property
    def function_call(self) -> "Content":
        """The call that an approval request is about."""
        return Content("function_call", None, self.call_id, self.name, self.arguments)

    def to_approval_request(self) -> "Content":
        return Content("function_approval_request", None, self.call_id, self.name, self.arguments)

    def to_function_approval_response(
        self, approved: bool, *, arguments: dict[str, Any] | None = None, reason: str | None = None
    ) -> ToolApproval:
        return ToolApproval(approved, arguments, reason, self.call_id)


def _text_of(contents: Iterable[Content | ToolApproval]) -> str:
    return "".join(each.text or "" for each in contents if isinstance(each, Content) and each.type == "text")


@dataclass(init=False)
class Message:
    role: str
    contents: list[Content | ToolApproval]
    author_name: str | None = None

    def __init__(
        self,
        role: str,
        contents: str | Sequence[Content | ToolApproval | str] = (),
        *,
        text: str | None = None,
        author_name: str | None = None,
    ) -> None:
        parts = [*([contents] if isinstance(contents, str) else contents), *([] if text is None else [text])]
        self.role = role
        self.contents = [Content.from_text(part) if isinstance(part, str) else part for part in parts]
        self.author_name = author_name

    @property
    def text(self) -> str:
        return _text_of(self.contents)

    def parts(self, type: str) -> list[Content]:
        return [each for each in self.contents if isinstance(each, Content) and each.type == type]


def as_messages(given: Any) -> list[Message]:
    """Text, a message, a part of one, or a list of those."""
    messages = []
    for item in () if given is None else given if isinstance(given, list | tuple) else [given]:
        if not isinstance(item, Message | str | Content | ToolApproval):
            raise TypeError(f"An agent takes text, messages or a list of those, not {type(item).__name__}.")
        messages.append(item if isinstance(item, Message) else Message("user", [item]))
    return messages


@dataclass(frozen=True)
class Usage:
    """Tokens, as the server counted them."""

    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


@dataclass
class AgentResponseUpdate:
    """A piece of a reply that is being streamed. A `replayed` one comes from the run's record."""

    contents: list[Content] = field(default_factory=list)
    role: str = "assistant"
    author_name: str | None = None
    replayed: bool = False

    @property
    def text(self) -> str:
        return _text_of(self.contents)

    def __str__(self) -> str:
        return self.text


@dataclass
class AgentResponse:
    """The messages that one `run()` added. `value` is the parsed reply when a format was asked for."""

    messages: list[Message] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    value: Any = None
    user_input_requests: list[Content] = field(default_factory=list)
    response_id: str = field(default_factory=lambda: uuid4().hex, compare=False)

    @property
    def text(self) -> str:
        """The answer: what the assistant said after its last tool result."""
        said: list[str] = []
        for message in self.messages:
            if message.role != "assistant":
                said = []
            elif message.text:
                said.append(message.text)
        return "\n".join(said)

    def __str__(self) -> str:
        return self.text


@dataclass
class AgentSession:
    """A conversation that lasts across `run()` calls."""

    messages: list[Message] = field(default_factory=list)
    state: dict[str, Any] = field(default_factory=dict)
    response_ids: list[str] = field(default_factory=list)

    def remember(self, asked: list[Message], response: AgentResponse, state: dict[str, Any]) -> None:
        if response.response_id not in self.response_ids:  # a replay gives the same response again
            self.response_ids.append(response.response_id)
            self.messages += [*asked, *response.messages]
            self.state.update(state)


for _class in (ToolApproval, Content, Message, Usage, AgentResponseUpdate, AgentResponse, AgentSession):
    register_checkpoint_type(_class, name=_class.__name__)
