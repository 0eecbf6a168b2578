"""What a node can wait for. A higher part registers a handler for each `kind`."""

from dataclasses import dataclass
from typing import ClassVar

from designer.common.jsontext import Json


@dataclass(frozen=True, kw_only=True)
class WaitRequest:
    kind: ClassVar[str]
    due_in: float | None = None  # seconds until the handler's `due` is called

    def summary(self) -> dict[str, Json]:
        """What the run's `request_info` event says about it."""
        return {}


@dataclass(frozen=True, kw_only=True)
class TimerRequest(WaitRequest):
    """Answered with null when it is due."""

    kind = "timer"

    def summary(self) -> dict[str, Json]:
        return {"seconds": self.due_in}


@dataclass(frozen=True, kw_only=True)
class ReviewRequest(WaitRequest):
    """Answered with {"decision": {"outcome", "by", "comment", "at", "edited"}}, and "data" if it was edited."""

    kind = "review"
    title: str
    instructions: str
    data: Json
    outcomes: list[str]
    editable: list[str] | None  # None: every field

    def summary(self) -> dict[str, Json]:
        return {"title": self.title}
