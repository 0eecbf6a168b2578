"""What travels between nodes, and how checkpoints store it."""

from typing import Any, NamedTuple, Self

from designer.common.jsontext import Json
from designer.nodes.payload import Payload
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
        ancestry = encode_ancestry(self.ancestry)
        return {"node": self.node, "port": self.port, "value": self.payload.ref, "ancestry": ancestry}

    @classmethod
    def decode(cls, stored: Json) -> Self:
        return cls(stored["node"], stored["port"], Payload(stored["value"]), decode_ancestry(stored["ancestry"]))


def encode_ancestry(ancestry: dict[str, Visit]) -> Json:
    return {node: [v.order, v.port, v.output.ref, v.details and v.details.ref] for node, v in ancestry.items()}


def decode_ancestry(stored: Json) -> dict[str, Visit]:
    return {
        node: Visit(order, port, Payload(output), details and Payload(details))
        for node, (order, port, output, details) in stored.items()
    }


class Output(Immutable):
    __slots__ = ("payload",)

    def __init__(self, payload: Payload) -> None:
        self.payload = payload


# This name is in stored checkpoints.
register_checkpoint_type(Message, name="stepwell.message", encode=Message.encode, decode=Message.decode)
