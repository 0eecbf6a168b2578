"""What a node asks of a person."""

from dataclasses import dataclass

from designer.common.jsontext import Json
from designer.nodes.waits import WaitRequest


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
