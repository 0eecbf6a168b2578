"""What becomes of open reviews when people lose their role, their account or a group."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from designer.accounts.models import User
from designer.accounts.reviewers import reviewers
from designer.common.database import write_transaction
from designer.reviews import notices
from designer.reviews.assignments import assigned_to, can_reach, members
from designer.reviews.changes import note, note_all
from designer.reviews.models import Action, Activity, Decision, Review, ReviewStatus


def lock_reviewers(users: Collection[User]) -> set[User]:
    """Those who can still review. A claim and a loss of access both take this lock, so neither misses the other."""
    ids = [user.pk for user in users]
    list(User.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk").values_list("pk"))
    return set(reviewers().filter(pk__in=ids))


def on_access_changed(users: Collection[User], **_: Any) -> None:
    with write_transaction():
        open_reviews = Review.objects.filter(status=ReviewStatus.OPEN, tester=None)
        _release_claims(open_reviews, users)
        report_stranded(open_reviews)


def _release_claims(open_reviews: QuerySet[Review], users: Collection[User]) -> None:
    still_reviewing = lock_reviewers(users)
    for user in User.objects.filter(pk__in=open_reviews.filter(claimed_by__in=users).values("claimed_by")):
        claimed = open_reviews.filter(claimed_by=user).only("pk")
        for review in claimed.exclude(assigned_to(user)) if user in still_reviewing else claimed:
            if Review.objects.filter(pk=review.pk, claimed_by=user).update(claimed_by=None):
                note(review, None, Action.RELEASED, f"{user.get_full_name()} can no longer decide it.")


def _already_reported() -> Exists:
    """A report holds until the review is put to people afresh."""
    afresh = (Action.REASSIGNED, Action.ESCALATED, Action.REOPENED)
    since = Activity.objects.filter(review=OuterRef("review"), action__in=afresh, pk__gt=OuterRef("pk"))
    return Exists(Activity.objects.filter(~Exists(since), review=OuterRef("pk"), action=Action.STRANDED))


def _votes(reviews: QuerySet[Review]) -> dict[UUID, dict[int, str]]:
    votes: dict[UUID, dict[int, str]] = defaultdict(dict)
    counting = Decision.objects.filter(review__in=reviews, counts=True)
    for review_id, user_id, outcome in counting.values_list("review", "user", "outcome"):
        votes[review_id][user_id] = outcome
    return votes


def report_stranded(open_reviews: QuerySet[Review]) -> None:
    for key, quorum, barred in open_reviews.values_list("assignment", "quorum", "barred").distinct():
        able = set(members(key).exclude(pk=barred or 0).values_list("pk", flat=True)[:quorum])
        if len(able) == quorum:
            continue
        short = open_reviews.filter(assignment=key, quorum=quorum, barred=barred).exclude(_already_reported())
        votes = _votes(short)
        reviews = [
            each for each in short.select_related("run").only("run") if not can_reach(quorum, able, votes[each.pk])
        ]
        text = "Too few of its assignees can still review. It needs reassigning."
        note_all([review.pk for review in reviews], None, Action.STRANDED, text)
        for review in reviews:
            notices.post(notices.STRANDED, review.run, [review])
