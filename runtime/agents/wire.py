"""Messages to and from the JSON of the Chat Completions protocol."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from runtime.agents.messages import Content, Message, Usage
from runtime.agents.schemas import as_text
from runtime.agents.thinking import ThinkingFilter
from runtime.errors import BrokenStreamError, ModelRefusalError, TruncatedReplyError

_CUT_OFF = ("length", "model_length")
# How a server says, after a status of 200, that it gave up part of the way.
_GIVEN_UP = ("abort", "error", "insufficient_system_resource")


def to_wire(messages: Iterable[Message]) -> list[dict[str, Any]]:
    wire: list[dict[str, Any]] = []
    for message in messages:
        for result in message.parts("function_result"):
            wire.append({"role": "tool", "tool_call_id": result.call_id, "content": as_text(result.result)})
        calls = [
            {
                "id": call.call_id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(call.arguments)},
            }
            for call in message.parts("function_call")
        ]
        if calls:
            wire.append({"role": "assistant", "content": message.text or None, "tool_calls": calls})
        elif message.parts("text"):
            wire.append({"role": message.role, "content": message.text})
    return wire


@dataclass
class _PartialCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Reply:
    """Gathers a reply from one whole message, or from the deltas of a stream."""

    text: list[str] = field(default_factory=list)
    refusal: str = ""
    finish_reason: str | None = None
    usage: Usage = field(default_factory=Usage)
    calls: list[_PartialCall] = field(default_factory=list)
    _by_index: dict[Any, _PartialCall] = field(default_factory=dict)
    _thinking: ThinkingFilter = field(default_factory=ThinkingFilter)

    def add(self, body: dict[str, Any], part_name: str) -> str:
        """Take a response body or a chunk, and give its new text."""
        if counted := body.get("usage"):
            self.usage = Usage(counted.get("prompt_tokens") or 0, counted.get("completion_tokens") or 0)
        if not body.get("choices"):
            return ""
        choice = body["choices"][0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        part = choice.get(part_name) or {}
        self.refusal += part.get("refusal") or ""
        for piece in part.get("tool_calls") or ():
            self._add_call(piece, whole=part_name == "message")
        content = part.get("content") or ""
        text = content if isinstance(content, str) else "".join(each.get("text", "") for each in content)
        text = self._thinking.add(text, is_last=part_name == "message" or self.finish_reason is not None)
        self.text.append(text)
        return text

    def _add_call(self, piece: dict[str, Any], whole: bool) -> None:
        call, id = self._by_index.get(piece.get("index")), piece.get("id")
        if call is None or whole or (id and call.id and id != call.id):  # some servers give every call one index
            call = self._by_index[piece.get("index")] = _PartialCall()
            self.calls.append(call)
        function = piece.get("function") or {}
        call.id = id or call.id
        call.name = function.get("name") or call.name
        call.arguments += as_text(function.get("arguments") or "")

    def message(self) -> Message:
        if self.refusal or self.finish_reason == "content_filter":
            raise ModelRefusalError(f"The model refused: {self.refusal or 'a content filter stopped its reply'}")
        if self.finish_reason in _GIVEN_UP:
            raise BrokenStreamError(f"The model's reply broke off: the server gave the reason {self.finish_reason!r}.")
        if self.finish_reason in _CUT_OFF:
            raise TruncatedReplyError(
                "The model's reply was cut off at the token limit. Raise max_tokens, or ask for a shorter reply."
            )
        contents = [Content.from_text(text)] if (text := "".join(self.text)) or not self.calls else []
        ids: set[str] = set()
        for call in self.calls:
            id = call.id if call.id and call.id not in ids else f"call_{uuid4().hex[:24]}"
            ids.add(id)
            contents.append(Content.from_function_call(id, call.name, arguments=_parsed(call.arguments)))
        return Message("assistant", contents)


def _parsed(arguments: str) -> Any:
    """A dict, or else the text as it came, for the tool loop to complain about."""
    try:
        parsed = json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return arguments
    return parsed if isinstance(parsed, dict) else arguments
