"""A review's deadline, reminders and escalation. Its wait is always due at the soonest of them."""

from datetime import datetime, timedelta

from django.contrib.auth.models import Group

from designer.common.database import after_commit
from designer.common.jsontext import Json
from designer.common.statements import update_row
from designer.nodes.review_request import TIMEOUT, ReviewRequest
from designer.reviews import notices
from designer.reviews.assignments import Assignment
from designer.reviews.changes import note
from designer.reviews.models import ANYONE, Action, Review, ReviewStatus
from designer.runs import waits
from designer.runs.models import Run, Wait

MAX_REMINDERS = 20

_TIMES = ("due_at", "remind_at", "escalate_at")
COLUMNS = (*_TIMES, "due_rank")


def start(review: Review, request: ReviewRequest) -> None:
    def after(seconds: float | None) -> datetime | None:
        return None if seconds is None else review.created_at + timedelta(seconds=seconds)

    review.due_at, review.escalate_at = after(request.due_in), after(request.escalate_after)
    review.remind_every = request.remind_every or None
    review.remind_at = after(review.remind_every)
    review.rank()


def postpone(review: Review, by: timedelta) -> None:
    if _soonest(review) is None:
        return
    for name in _TIMES:
        if (moment := getattr(review, name)) is not None:
            setattr(review, name, moment + by)
    review.rank()
    update_row(Review, {"id": review.pk}, {name: getattr(review, name) for name in COLUMNS})
    schedule(review)


def _soonest(review: Review) -> datetime | None:
    return min(filter(None, (getattr(review, name) for name in _TIMES)), default=None)


def schedule(review: Review) -> None:
    if (soonest := _soonest(review)) is not None:
        update_row(Wait, {"id": review.pk}, {"due_at": soonest})
        after_commit(waits.sweep_wanted.set)


def fire(run: Run, review: Review, now: datetime) -> None:
    if review.due_at is not None and review.due_at <= now:
        _time_out(run, review, now)
        return
    if review.escalate_at is not None and review.escalate_at <= now:
        _escalate(run, review)
    if review.remind_at is not None and review.remind_at <= now:
        _remind(run, review, now)
    review.save(update_fields=[*COLUMNS, "assignment", "claimed_by"])
    Wait.objects.filter(pk=review.pk).update(due_at=_soonest(review))


def _time_out(run: Run, review: Review, now: datetime) -> None:
    """Votes and edits that fell short of a decision stay in the history and go no further."""
    Review.objects.filter(pk=review.pk).update(status=ReviewStatus.TIMED_OUT, closed_at=now, claimed_by=None)
    note(review, None, Action.CLOSED, "The deadline passed.")
    silence: dict[str, Json] = {
        "by": None,
        "comment": "",
        "at": now.isoformat(),
        "edited": False,
        "fields": {},
        "votes": [],
    }
    waits.answer(run, review.pk, {"decision": {"outcome": TIMEOUT, **silence}})


def _escalate(run: Run, review: Review) -> None:
    higher = Assignment().plus(groups=Group.objects.filter(pk__in=review.escalate_to))
    review.escalate_at = None
    if not higher.groups:
        note(review, None, Action.ESCALATED, "nobody, because the group has been deleted")
        notices.post(notices.STRANDED, run, [review])
        return
    if review.assignment != ANYONE:
        review.assignment = Assignment.load(review.assignment).plus(groups=higher.groups).store()
    review.claimed_by = None  # a forgotten claim must not keep the new people out
    note(review, None, Action.ESCALATED, str(higher))
    notices.post(notices.ESCALATED, run, [review])


def _remind(run: Run, review: Review, now: datetime) -> None:
    note(review, None, Action.REMINDED)
    notices.post(notices.REMINDER, run, [review])
    is_last = review.activities.filter(action=Action.REMINDED).count() >= MAX_REMINDERS
    # Counted from now, so that time spent down gives one reminder and not a flood.
    review.remind_at = None if is_last else now + timedelta(seconds=review.remind_every or 0)
