"""What a node asks of a person, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from designer.common.jsontext import Json
from designer.expressions.markdown import literal
from designer.nodes.errors import WaitFailed
from designer.nodes.fields import DeclaredField
from designer.nodes.settings import PortName, Settings
from designer.nodes.waits import WaitRequest

__all__ = ["PRIORITIES", "TIMEOUT", "Outcome", "Priority", "ReviewRequest", "decision_in", "literal"]

TIMEOUT = "timeout"  # the outcome of a review whose deadline passed

Priority = Literal["low", "normal", "high", "urgent"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)


class Outcome(Settings):
    name: PortName = Field(title="Port")
    label: str = Field("", max_length=100, title="Button label", description="Shown instead of the port's name.")
    needs_comment: bool = Field(False, title="Needs a comment")
    needs_fields: bool = Field(True, title="Needs the required extra fields")
    veto: bool = Field(False, title="Veto", description="One person choosing this decides, whatever the quorum.")


@dataclass(frozen=True, kw_only=True)
class ReviewRequest(WaitRequest):
    """`due_in` is the deadline. Read the answer with `decision_in`.

    The answer is {"decision": {"outcome", "by", "comment", "at", "edited", "fields", "votes"}}, with "data", the
    whole of it, if it was edited. "fields" has the converted answers to `fields`. When the deadline passes, the
    outcome is `TIMEOUT` and "by" is null. A review that nobody could decide is answered with {"error": text}.
    """

    kind = "review"
    title: str
    data: Json
    outcomes: Sequence[str | Outcome]
    instructions: str = ""  # Markdown; pass whatever came from the run through `literal`
    editable: Sequence[str] | None = None  # None: every field of `data`
    facts: dict[str, Json] | None = None  # shown beside `data`, and never edited
    fields: Sequence[DeclaredField] = ()  # asked for besides the outcome
    priority: Priority = "normal"
    people: Sequence[str] = ()  # user names; with no groups either, any reviewer
    groups: Sequence[str] = ()
    quorum: int = 1
    bars_starter: bool = False
    allows_bulk: bool = True
    remind_every: float | None = None
    escalate_after: float | None = None
    escalate_to: Sequence[str] = ()  # groups

    def summary(self) -> dict[str, Json]:
        return {"title": self.title}


def decision_in(answer: Json) -> dict[str, Json]:
    """Fails the node if the review could not be opened, so that Retry asks afresh."""
    if "error" in answer:
        raise WaitFailed(answer["error"])
    decision: dict[str, Json] = answer["decision"]
    return decision
