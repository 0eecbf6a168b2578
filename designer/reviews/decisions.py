"""Deciding a review."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict, InvalidFields
from designer.common.jsontext import Json
from designer.reviews.edits import apply_edits
from designer.reviews.models import Decision, Review, ReviewStatus
from designer.reviews.waits import announce_reviews
from designer.runs import waits
from designer.runs.transitions import lock_run


def reviews_for(user: User) -> QuerySet[Review]:
    return Review.objects.filter(Q(tester=None) | Q(tester=user))


def _require_open(review: Review, revision: int | None) -> None:
    if review.decided_by is not None:
        by = review.decided_by.get_full_name()
        message = f"{by} has already decided this review: {review.outcome}."
        raise Conflict(message, status=review.status, outcome=review.outcome, decided_by=by)
    if review.status != ReviewStatus.OPEN:
        how = "failed" if review.status == ReviewStatus.RUN_FAILED else "was cancelled"
        raise Conflict(f"This review is closed because its run {how}.", status=review.status)
    if revision is not None and revision != review.revision:
        message = f"The review's data is at revision {review.revision}, not {revision}. Look at it again."
        raise Conflict(message, status=review.status, revision=review.revision)


def decide(
    review_id: UUID, user: User, outcome: str, data: Json = None, comment: str = "", revision: int | None = None
) -> Decision:
    """The decision and the run's wake-up are one transaction, under the lock that cancel takes too."""
    run_id = get_object_or_404(reviews_for(user).only("run_id"), pk=review_id).run_id
    with write_transaction():
        run = lock_run(run_id)
        review = Review.objects.get(pk=review_id)
        _require_open(review, revision)
        if outcome not in review.outcomes:
            raise InvalidFields({"outcome": f"{outcome!r} is not one of: {', '.join(review.outcomes)}."})
        edited, changes = apply_edits(review.data, data, review.editable)
        decision = Decision.objects.create(
            review=review, user=user, revision=review.revision, outcome=outcome, comment=comment, changes=changes
        )
        closing = {"data": edited, "revision": review.revision + 1} if changes else {}
        Review.objects.filter(pk=review_id).update(
            status=ReviewStatus.DECIDED, outcome=outcome, decided_by=user, closed_at=decision.created_at, **closing
        )
        told = {
            "outcome": outcome,
            "by": user.username,
            "comment": comment,
            "at": decision.created_at.isoformat(),
            "edited": bool(changes),
            "fields": {},
            "votes": [],
        }
        waits.answer(run, review_id, {"decision": told, **({"data": edited} if changes else {})})
        announce_reviews()
    return decision
