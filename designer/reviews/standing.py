"""Load reviews as one person finds them, and say why that person cannot act on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, F, QuerySet
from django.utils import timezone

from designer.accounts.access import Access, may
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict, Forbidden, Refusal
from designer.common.statements import Prepared
from designer.reviews.assignments import assigned_to, not_anothers_test, waiting_for
from designer.reviews.models import Review, ReviewStatus
from designer.runs.models import Run
from designer.runs.transitions import lock_run


def _with_standing(reviews: QuerySet[Review], user: User | int) -> QuerySet[Review]:
    return reviews.annotate(is_assignee=ExpressionWrapper(assigned_to(user), BooleanField()))


def for_display(reviews: QuerySet[Review], user: User) -> QuerySet[Review]:
    is_waiting = ExpressionWrapper(waiting_for(user), BooleanField())
    named = reviews.annotate(workflow_name=F("workflow__name"), is_waiting=is_waiting)
    return _with_standing(named, user).select_related("decided_by", "claimed_by")


def for_action(reviews: QuerySet[Review], user: User | int) -> QuerySet[Review]:
    return _with_standing(reviews, user).defer("data", "facts", "instructions", "search_text")


# `visible_to` for one review, prepared because building its SQL would be a third of a decision's work.
@Prepared
def _for_reviewer(review_id: UUID, user_id: int) -> QuerySet[Review]:
    return for_action(Review.objects.filter(assigned_to(user_id), id=review_id), user_id)


@Prepared
def _for_observer(review_id: UUID, user_id: int) -> QuerySet[Review]:
    return for_action(Review.objects.filter(not_anothers_test(user_id), id=review_id), user_id)


@Prepared
def _run_id(review_id: UUID) -> QuerySet[Review, UUID]:
    return Review.objects.filter(id=review_id).values_list("run_id", flat=True)


@contextmanager
def locked(review_id: UUID, user: User) -> Iterator[tuple[Run, Review]]:
    """A review that `user` may see, under the lock that a deadline and a cancel take too."""
    run_id = _run_id.one(review_id)
    with write_transaction():
        run = lock_run(run_id)
        yield run, (_for_observer if may(user, Access.OBSERVE) else _for_reviewer).one(review_id, user.pk)


def why_closed(review: Review) -> Conflict | None:
    if review.decided_by is not None:
        by = review.decided_by.get_full_name()
        message = f"{by} has already decided this review: {review.label_of(review.outcome)}."
        return Conflict(message, status=review.status, outcome=review.outcome, decided_by=by)
    if review.status == ReviewStatus.WITHDRAWN:
        return Conflict("This review is closed because its run went on without an answer.", status=review.status)
    if review.status in (ReviewStatus.RUN_FAILED, ReviewStatus.RUN_CANCELLED):
        how = "failed" if review.status == ReviewStatus.RUN_FAILED else "was cancelled"
        return Conflict(f"This review is closed because its run {how}.", status=review.status)
    # The deadline holds even while no worker is there to act on it.
    if review.status == ReviewStatus.TIMED_OUT or (review.due_at is not None and review.due_at <= timezone.now()):
        return Conflict("This review is closed because its deadline has passed.", status=ReviewStatus.TIMED_OUT)
    return None


def why_not_theirs(review: Review, user: User) -> Forbidden | None:
    if not review.is_assignee:  # type: ignore[attr-defined]
        return Forbidden("Only those it is assigned to can decide this review.")
    if review.barred_id == user.pk:
        return Forbidden("You started this run, so someone else must decide.")
    return None


def why_taken(review: Review, user: User) -> Conflict | None:
    if review.claimed_by is None or review.claimed_by_id == user.pk:
        return None
    by = review.claimed_by.get_full_name()
    return Conflict(f"{by} is working on this review.", status=review.status, claimed_by=by)


def why_not_decidable(review: Review, user: User) -> Refusal | None:
    return why_closed(review) or why_not_theirs(review, user) or why_taken(review, user)


def refuse(reason: Refusal | None) -> None:
    if reason is not None:
        raise reason
