"""What people do with a review short of deciding it."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from designer.accounts import audit
from designer.accounts.models import User
from designer.accounts.reviewers import find_groups, find_people
from designer.common.database import write_transaction
from designer.common.errors import Forbidden, InvalidFields, Refusal
from designer.reviews import notices
from designer.reviews.assignments import (
    Assignment,
    assigned_to,
    manages,
    require_enough_people,
    visible_to,
)
from designer.reviews.changes import note
from designer.reviews.models import Action, Activity, Review
from designer.reviews.staffing import lock_reviewers
from designer.reviews.standing import locked, refuse, why_closed, why_not_theirs, why_taken


def _set_claim(review: Review, user: User | None) -> None:
    Review.objects.filter(pk=review.pk).update(claimed_by=user)


def claim(review_id: UUID, user: User, take_over: bool = False) -> None:
    with locked(review_id, user) as (_, review):
        refuse(why_closed(review) or why_not_theirs(review, user) or (None if take_over else why_taken(review, user)))
        if not (lock_reviewers([user]) and Review.objects.filter(assigned_to(user), pk=review_id).exists()):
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
        votes = list(review.decisions.filter(counts=True).select_related("user"))
        review.assignment, review.claimed_by = chosen.plus(vote.user for vote in votes).store(), None
        require_enough_people(review, chosen, votes)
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
