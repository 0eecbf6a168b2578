"""What travels between nodes, and how checkpoints store it."""

from typing import Any, NamedTuple, Self

from designer.common.jsontext import Json
from designer.nodes.payload import Payload
from designer.nodes.waits import WaitRequest
from runtime import register_checkpoint_type


class Visit(NamedTuple):
    """One finished invocation of a node, as `nodes.ID` shows it."""

    order: int
    port: str
    output: Payload
    details: Payload | None


class Immutable:
    """The engine shares these between receivers instead of copying them."""

    __slots__ = ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Message(Immutable):
    """`ancestry` has the latest visit to each node on this message's own path that is still referred to."""

    __slots__ = ("ancestry", "details", "node", "payload", "port")

    def __init__(
        self, node: str, port: str, payload: Payload, ancestry: dict[str, Visit], details: Payload | None = None
    ) -> None:
        self.node = node
        self.port = port
        self.payload = payload
        self.ancestry = ancestry
        self.details = details  # for the event; later nodes read it from the ancestry

    def encode(self) -> Json:
        ancestry = {
            node: [visit.order, visit.port, visit.output.ref, visit.details and visit.details.ref]
            for node, visit in self.ancestry.items()
        }
        return {"node": self.node, "port": self.port, "value": self.payload.ref, "ancestry": ancestry}

    @classmethod
    def decode(cls, stored: Json) -> Self:
        ancestry = {
            node: Visit(order, port, Payload(output), details and Payload(details))
            for node, (order, port, output, details) in stored["ancestry"].items()
        }
        return cls(stored["node"], stored["port"], Payload(stored["value"]), ancestry)


class Paused(Immutable):
    """A visit that is waiting. Its `request` becomes a row, so the checkpoint leaves that out."""

    __slots__ = ("message", "request", "visit")

    def __init__(self, visit: int, message: Message, request: WaitRequest | None = None) -> None:
        self.visit = visit
        self.message = message
        self.request = request

    def encode(self) -> Json:
        return {"visit": self.visit, "message": self.message.encode()}

    @classmethod
    def decode(cls, stored: Json) -> Self:
        return cls(stored["visit"], Message.decode(stored["message"]))


class Answer(Immutable):
    """What ended a wait, as JSON text."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Output(Immutable):
    __slots__ = ("payload",)

    def __init__(self, payload: Payload) -> None:
        self.payload = payload


# These names are in stored checkpoints.
register_checkpoint_type(Message, name="stepwell.message", encode=Message.encode, decode=Message.decode)
register_checkpoint_type(Paused, name="stepwell.paused", encode=Paused.encode, decode=Paused.decode)
register_checkpoint_type(Answer, name="stepwell.answer", encode=lambda answer: answer.text, decode=Answer)
