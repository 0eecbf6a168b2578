"""The records that a run is made of: invocations and the messages they send."""

from typing import TYPE_CHECKING, Any

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.record import INVOCATION

if TYPE_CHECKING:
    from runtime.graph.executor import Executor, Handler
    from runtime.graph.suspension import InvocationStage

# (data, its snapshot, target id or None). The data is handed to a receiver, which may change it;
# events and checkpoints use the snapshot.
Sent = tuple[Any, Any, str | None]

# (key, value) sets a state key; (key,) deletes it.
Write = tuple[str] | tuple[str, Any]


class Invocation:
    """One delivery to one executor: pending, then finished, then gone at the barrier.

    One that waits for an answer is suspended: it sits out supersteps, then runs again from its top.
    """

    __slots__ = (
        "answers",
        "data",
        "encodings",
        "executor",
        "finished",
        "handler",
        "key",
        "seen",
        "sent",
        "sources",
        "stage",
        "suspended",
        "writes",
    )

    def __init__(
        self,
        number: int,
        executor: "Executor",
        handler: "Handler | None",
        data: Any,
        seen: Any,
        sources: tuple[str, ...],
        encodings: dict[int, Json] | None = None,
    ) -> None:
        self.key = f"{INVOCATION}{number}"
        self.executor = executor
        self.handler = handler
        self.data = data
        self.seen = seen
        self.sources = sources
        self.encodings = encodings  # of the parts that its snapshots share with others
        self.answers: tuple[str, Any] | None = None  # the id and data of the request that `data` answers
        self.finished = self.suspended = False
        self.stage: InvocationStage | None = None
        self.sent: list[Sent] = []
        self.writes: list[Write] | None = None

    @property
    def number(self) -> int:
        return int(self.key[len(INVOCATION) :])

    def to_entry(self, codec: Codec) -> Json:
        encode = codec.encode
        if self.finished:
            return {
                "executor": self.executor.id,
                "sent": [[encode(seen, self.encodings), target] for _, seen, target in self.sent],
                "writes": [encode(list(write)) for write in self.writes or ()],
            }
        entry = {"executor": self.executor.id, "sources": list(self.sources), "data": encode(self.seen, self.encodings)}
        if self.answers is not None:
            entry["answers"] = encode(list(self.answers))
        if self.suspended:
            entry["suspended"] = True
        return entry
