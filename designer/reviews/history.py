"""A review's past: what was done to it, what its data was, and its earlier rounds."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from designer.accounts.models import User
from designer.common.jsontext import Json
from designer.reviews.assignments import visible_to
from designer.reviews.differences import Difference, differences
from designer.reviews.edits import with_changes
from designer.reviews.models import Action, Decision, Review, ReviewStatus

DECIDED = "decided"
_ROUNDS_SHOWN = 10


class Entry(NamedTuple):
    at: datetime
    user: User | None
    action: str
    text: str
    revision: int | None = None  # of the data that this person saw
    decision: Decision | None = None

    @property
    def differences(self) -> list[Difference]:
        changes = self.decision.changes if self.decision else []
        return differences(with_changes({}, changes, "before"), with_changes({}, changes, "after"))


def with_history(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.prefetch_related("decisions__user", "activities__user")


def entries(review: Review) -> list[Entry]:
    """The oldest first."""
    acts = [Entry(a.created_at, a.user, a.action, a.text, a.revision) for a in review.activities.all()]
    votes = [Entry(d.created_at, d.user, DECIDED, d.comment, d.revision, d) for d in review.decisions.all()]
    return sorted(acts + votes, key=lambda entry: entry.at)


def data_at(review: Review, revision: int) -> Json:
    data = review.data
    for decision in reversed(review.decisions.all()):  # not filtered, so that a prefetch serves it
        if decision.revision >= revision:
            data = with_changes(data, decision.changes, "before")
    return data


def has_lapsed_edits(review: Review) -> bool:
    """It closed undecided, so its edits and answers never left the node. They belong to its history alone."""
    return review.revision > 1 and review.status not in (ReviewStatus.OPEN, ReviewStatus.DECIDED)


def standing_data(review: Review) -> Json:
    return data_at(review, 1) if has_lapsed_edits(review) else review.data


def standing_answers(review: Review) -> dict[str, Json]:
    return {} if has_lapsed_edits(review) else review.answers


class Round(NamedTuple):
    number: int
    review: Review
    comments: list[Entry]


class Rounds(NamedTuple):
    number: int  # of this one
    earlier: list[Round]  # the latest first
    differences: list[Difference]  # since the last one


def rounds(review: Review, user: User) -> Rounds | None:
    """The run's earlier visits to the same node, as far as `user` may see them."""
    finished = (ReviewStatus.DECIDED, ReviewStatus.TIMED_OUT)
    of_node = visible_to(user).filter(run=review.run_id, node=review.node, visit__lt=review.visit)
    # Compared here, or SQLite would prefer an index of all closed reviews to that of the run.
    ended = of_node.order_by("-visit").values_list("pk", "status", "closed_at")
    ids = [id for id, status, closed_at in ended if status in finished and closed_at and closed_at <= review.created_at]
    if not ids:
        return None
    shown = with_history(Review.objects.filter(pk__in=ids[:_ROUNDS_SHOWN]).select_related("decided_by"))
    earlier = [
        Round(len(ids) - back, each, [e for e in entries(each) if e.text and e.action in (DECIDED, Action.COMMENTED)])
        for back, each in enumerate(shown.defer("data", "facts", "instructions").order_by("-visit"))
    ]
    last = earlier[0].review
    changed = differences(standing_data(last), data_at(review, 1)) + differences(last.facts, review.facts)
    return Rounds(len(ids) + 1, earlier, changed)
