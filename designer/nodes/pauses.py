"""A visit that is waiting, and the answer that ends its wait, as checkpoints store them."""

from typing import Self

from designer.common.jsontext import Json
from designer.nodes.context import Progress
from designer.nodes.messages import Immutable, Message
from designer.nodes.payload import Payload
from designer.nodes.waits import WaitRequest
from runtime import register_checkpoint_type


class Answer(Immutable):
    __slots__ = ("retries", "text")

    def __init__(self, text: str, retries: int) -> None:
        self.text = text
        self.retries = retries  # the run's count when it took this answer


class Paused(Immutable):
    """Its `request` becomes a row, so the checkpoint leaves that out.

    One that is `backing_off` goes on with another attempt: at `answered`, or else from the node's start.
    """

    __slots__ = ("answered", "backing_off", "progress", "request")

    def __init__(
        self, progress: Progress, request: WaitRequest | None, backing_off: bool = False, answered: str | None = None
    ) -> None:
        self.progress = progress
        self.request = request
        self.backing_off = backing_off
        self.answered = answered

    def encode(self) -> Json:
        progress = self.progress
        return {
            "visit": progress.visit,
            "message": progress.message.encode(),
            "attempt": progress.attempt,
            "phase": progress.phase,
            "memo": progress.memo and progress.memo.ref,
            "backing_off": self.backing_off,
            "answered": self.answered,
        }

    @classmethod
    def decode(cls, stored: Json) -> Self:
        message, memo = Message.decode(stored["message"]), stored["memo"] and Payload(stored["memo"])
        progress = Progress(stored["visit"], message, stored["attempt"], stored["phase"], memo)
        return cls(progress, None, stored["backing_off"], stored["answered"])


# These names are in stored checkpoints.
register_checkpoint_type(Paused, name="stepwell.paused", encode=Paused.encode, decode=Paused.decode)
register_checkpoint_type(
    Answer, name="stepwell.answer", encode=lambda answer: [answer.text, answer.retries], decode=lambda v: Answer(*v)
)
