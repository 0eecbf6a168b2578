"""Whom a review is given to, and so who may see and decide it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, Q, QuerySet

from designer.accounts.access import Access, may
from designer.accounts.models import User
from designer.accounts.reviewers import reviewers
from designer.common.errors import Refusal
from designer.reviews.models import ANYONE, Assignee, Decision, Review, ReviewStatus


@dataclass(frozen=True)
class Assignment:
    """With no people and no groups, any reviewer."""

    people: frozenset[User] = frozenset()
    groups: frozenset[Group] = frozenset()
    name_when_empty: str = "any reviewer"

    @classmethod
    def load(cls, key: str) -> Self:
        if key == ANYONE:
            return cls()
        rows = list(Assignee.objects.filter(assignment=key).select_related("user", "group"))
        people, groups = (row.user for row in rows if row.user), (row.group for row in rows if row.group)
        return cls(frozenset(people), frozenset(groups), "a deleted group")

    def plus(self, people: Iterable[User] = (), groups: Iterable[Group] = ()) -> "Assignment":
        return Assignment(self.people.union(people), self.groups.union(groups))

    def store(self) -> str:
        """Gives the key for `Review.assignment`."""
        if not (self.people or self.groups):
            return ANYONE
        ids = [sorted(each.pk for each in members) for members in (self.people, self.groups)]
        key = hashlib.sha256(repr(ids).encode()).hexdigest()[:32]
        rows = [Assignee(assignment=key, user_id=id) for id in ids[0]]
        rows += [Assignee(assignment=key, group_id=id) for id in ids[1]]
        Assignee.objects.bulk_create(rows, ignore_conflicts=True)
        return key

    def __str__(self) -> str:
        names = [*sorted(group.name for group in self.groups), *sorted(user.get_full_name() for user in self.people)]
        return ", ".join(names) or self.name_when_empty


def members(key: str) -> QuerySet[User]:
    """The people of an assignment who can review today."""
    if key == ANYONE:
        return reviewers()
    rows = Assignee.objects.filter(assignment=key)
    in_groups = User.groups.through.objects.filter(group__in=rows.values("group")).values("user")
    return reviewers().filter(Q(pk__in=rows.values("user")) | Q(pk__in=in_groups))


def can_reach(quorum: int, able: set[int], votes: Mapping[int, str]) -> bool:
    """`votes` has each voter's outcome. That of someone who has left stands, and helps whoever agrees with it."""
    return len(able) >= quorum or max(Counter(votes.values()).values(), default=0) + len(able - votes.keys()) >= quorum


def require_enough_people(review: Review, assignment: Assignment, votes: Iterable[Decision] = ()) -> None:
    """Refuse an assignment, already stored on `review`, that could never reach a decision."""
    if review.assignment == ANYONE and review.quorum == 1 and review.barred_id is None:
        return  # whoever designed the workflow can review
    found = set(members(review.assignment).values_list("pk", flat=True)[: review.quorum + 1])
    able = found - {review.barred_id}
    if not can_reach(review.quorum, able, {vote.user_id: vote.outcome for vote in votes}):
        besides = ", besides the person who started the run" if review.barred_id in found else ""
        needed = f"{review.quorum} people must agree, but only {len(able)}" if able else "nobody"
        raise Refusal(f"The review is assigned to {assignment}, where {needed} can review{besides}.")


def named_in(user: User) -> Q:
    return Q(assignment__in=Assignee.objects.filter(user=user).values("assignment"))


def assigned_to(user: User | int) -> Q:
    groups = User.groups.through.objects.filter(user=user).values("group")
    own = Assignee.objects.filter(Q(user=user) | Q(group__in=groups)).values("assignment")
    return Q(assignment=ANYONE) | Q(assignment__in=own)


def _voted_by(user: User) -> Q:
    return Q(quorum__gt=1) & Q(Exists(Decision.objects.filter(review=OuterRef("pk"), user=user, counts=True)))


def waiting_for(user: User) -> Q:
    """The reviews on which `user` is expected to act now."""
    unclaimed = Q(claimed_by=None) | Q(claimed_by=user)
    return Q(status=ReviewStatus.OPEN) & assigned_to(user) & unclaimed & ~Q(barred=user) & ~_voted_by(user)


def not_anothers_test(user: User | int) -> Q:
    return Q(tester=None) | Q(tester=user)


def visible_to(user: User) -> QuerySet[Review]:
    """Those who may read runs can read every review's data there anyway; a reviewer sees only their own."""
    return Review.objects.filter(not_anothers_test(user) if may(user, Access.OBSERVE) else assigned_to(user))


def manages(user: User, review: Review) -> bool:
    """Admins and a workflow's owner may move its reviews about, which does not let them decide."""
    return may(user, Access.ADMINISTER) or review.workflow.owner_id == user.pk
