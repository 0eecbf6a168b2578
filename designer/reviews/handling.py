"""What people do with a review short of deciding it."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from designer.accounts import audit
from designer.accounts.models import User
from designer.accounts.reviewers import find_groups, find_people, reviewers
from designer.common.database import write_transaction
from designer.common.errors import Forbidden, InvalidFields, Refusal
from designer.reviews import notices
from designer.reviews.assignments import (
    Assignment,
    assigned_to,
    manages,
    members,
    require_enough_people,
    visible_to,
)
from designer.reviews.changes import note
from designer.reviews.models import ANYONE, Action, Activity, Review, ReviewStatus
from designer.reviews.standing import locked, refuse, why_closed, why_not_theirs, why_taken


def _lock_person(user: User) -> bool:
    """Whether they can still review. A claim and a loss of access both take this lock, so neither misses the other."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    return reviewers().filter(pk=user.pk).exists()


def _set_claim(review: Review, user: User | None) -> None:
    Review.objects.filter(pk=review.pk).update(claimed_by=user)


def claim(review_id: UUID, user: User, take_over: bool = False) -> None:
    with locked(review_id, user) as (_, review):
        refuse(why_closed(review) or why_not_theirs(review, user) or (None if take_over else why_taken(review, user)))
        if not (_lock_person(user) and Review.objects.filter(assigned_to(user), pk=review_id).exists()):
            raise Forbidden("This review is no longer yours to decide.")
        if review.claimed_by_id != user.pk:
            _set_claim(review, user)
            note(review, user, Action.CLAIMED, f"from {review.claimed_by.get_full_name()}" if review.claimed_by else "")


def release(review_id: UUID, user: User) -> None:
    with locked(review_id, user) as (_, review):
        if review.claimed_by is not None:
            refuse(None if manages(user, review) else why_taken(review, user))
            _set_claim(review, None)
            note(review, user, Action.RELEASED)


def why_not_reassignable(review: Review, user: User) -> Refusal | None:
    if review.tester_id is not None:
        return Forbidden("The review of a test stays with the person who is testing.")
    if manages(user, review) or why_not_theirs(review, user) is None:
        return why_closed(review)
    return Forbidden("Only those who can decide it, the workflow's owner and admins can reassign this review.")


def reassign(review_id: UUID, user: User, people: list[str], groups: list[str], comment: str = "") -> None:
    (found_people, no_people), (found_groups, no_groups) = find_people(people), find_groups(groups)
    if no_people:
        raise InvalidFields({"people": f"There is no active reviewer named {no_people[0]!r}."})
    if no_groups:
        raise InvalidFields({"groups": f"There is no group named {no_groups[0]!r}."})
    if not (people or groups):
        raise InvalidFields({"people": "Choose at least one person or group."})
    with locked(review_id, user) as (run, review):
        refuse(why_not_reassignable(review, user))
        before = Assignment.load(review.assignment)
        chosen = Assignment().plus(found_people, found_groups)
        # Votes stand, so those who cast them stay on the review.
        voters = [vote.user for vote in review.decisions.filter(counts=True).select_related("user")]
        review.assignment, review.claimed_by = chosen.plus(voters).store(), None
        require_enough_people(review, chosen)
        review.save(update_fields=["assignment", "claimed_by"])
        note(review, user, Action.REASSIGNED, f"from {before} to {chosen}")
        if comment:
            note(review, user, Action.COMMENTED, comment)
        audit.record(user, "review.reassigned", review.pk, f"Reassigned “{review.title}” from {before} to {chosen}.")
        notices.post(notices.WAITING, run, [review])


def comment(review_id: UUID, user: User, text: str) -> None:
    with locked(review_id, user) as (_, review):
        note(review, user, Action.COMMENTED, text)


def mark_seen(review_id: UUID, user: User, revision: int) -> None:
    review = get_object_or_404(visible_to(user).only("revision"), pk=review_id)
    if revision > review.revision:
        raise InvalidFields({"revision": f"The review's data is at revision {review.revision}."})
    with write_transaction():
        sighting = Activity(review=review, user=user, action=Action.SEEN, revision=revision)
        Activity.objects.bulk_create([sighting], ignore_conflicts=True)


def on_access_changed(user: User, **_: Any) -> None:
    """Give back the claims that they can no longer honour, and report the reviews that now lack people."""
    with write_transaction():
        still_reviews = _lock_person(user)
        open_reviews = Review.objects.filter(status=ReviewStatus.OPEN, tester=None)
        claimed = open_reviews.filter(claimed_by=user).only("pk")
        for review in claimed.exclude(assigned_to(user)) if still_reviews else claimed:
            if Review.objects.filter(pk=review.pk, claimed_by=user).update(claimed_by=None):
                note(review, None, Action.RELEASED, f"{user.get_full_name()} can no longer decide it.")
        _report_stranded(open_reviews.exclude(assignment=ANYONE))


def _report_stranded(open_reviews: QuerySet[Review]) -> None:
    for key, quorum, barred in open_reviews.values_list("assignment", "quorum", "barred").distinct():
        if members(key).exclude(pk=barred or 0).count() >= quorum:
            continue
        stranded = open_reviews.filter(assignment=key, quorum=quorum, barred=barred)
        for review in stranded.exclude(activities__action=Action.STRANDED).select_related("run").only("run"):
            note(review, None, Action.STRANDED, "Too few of its assignees can still review. It needs reassigning.")
            notices.post(notices.STRANDED, review.run, [review])
