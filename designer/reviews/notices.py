"""The notices about reviews, and whom each is for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from uuid import UUID

from designer.accounts.access import Access, may
from designer.accounts.models import Role, User
from designer.accounts.people import active_admins
from designer.notices import outbox
from designer.notices.kinds import Item, Kind
from designer.reviews.assignments import Assignment, members
from designer.reviews.models import ANYONE, Decision, Review, ReviewStatus
from designer.runs.models import Run


def post(kind: Kind, run: Run, reviews: Sequence[Review]) -> None:
    outbox.post(kind, run, [review.pk for review in reviews])


def _assignees(key: str) -> tuple[frozenset[User], frozenset[int]]:
    """The people to tell and the groups concerned."""
    people = frozenset(members(key))
    if key == ANYONE:  # designers and admins can review too, but it is not their job while there are reviewers
        people = frozenset(user for user in people if user.role == Role.REVIEWER) or people
    return people, frozenset(group.pk for group in Assignment.load(key).groups)


def _those_escalated_to(groups: tuple[int, ...]) -> frozenset[User]:
    return frozenset(members(ANYONE).filter(groups__in=groups))


def _managers(owner_id: int) -> frozenset[User]:
    """Who can reassign a workflow's reviews: its owner or, if they no longer design, the admins."""
    owner = User.objects.get(pk=owner_id)
    return frozenset([owner] if owner.is_active and may(owner, Access.DESIGN) else active_admins())


def _items(audience: str, ids: Sequence[UUID]) -> Iterator[Item]:
    """A review that has closed meanwhile is not mentioned."""
    assignees, escalated_to, managers = cache(_assignees), cache(_those_escalated_to), cache(_managers)

    @cache  # a batch's reviews mostly go to the same people, who may be hundreds
    def expected(
        key: str, higher: tuple[int, ...], excused: frozenset[int | None], claimer_id: int | None
    ) -> frozenset[User]:
        people = assignees(key)[0] | (escalated_to(higher) if higher else frozenset())
        return frozenset(user for user in people if user.pk not in excused and claimer_id in (None, user.pk))

    voters: dict[UUID, set[int]] = defaultdict(set)
    for review_id, user_id in Decision.objects.filter(review__in=ids, counts=True).values_list("review", "user"):
        voters[review_id].add(user_id)
    reviews = Review.objects.filter(pk__in=ids, status=ReviewStatus.OPEN).order_by("priority_rank")
    columns = ("id", "title", "priority", "due_at", "assignment", "escalate_to", "barred", "claimed_by")
    for review in reviews.values_list(*columns, "workflow__owner", named=True):
        higher = tuple(review.escalate_to) if audience == "escalation" else ()
        if audience == "owner":
            people = managers(review.workflow__owner)
        else:
            excused = frozenset([*voters[review.id], review.barred])
            people = expected(review.assignment, higher, excused, review.claimed_by)
        groups = assignees(review.assignment)[1].union(higher)
        due = f"Due {review.due_at:%d %b %Y, %H:%M} UTC" if review.due_at else ""
        priority = f"{review.priority.capitalize()} priority" if review.priority in ("high", "urgent") else ""
        yield Item(review.title, f"/inbox/{review.id}", ". ".join(filter(None, [priority, due])), people, groups)


def _kind(name: str, label: str, one: str, many: str, audience: str = "assignees", is_timed: bool = False) -> Kind:
    items: Callable[[Sequence[UUID]], Iterator[Item]] = partial(_items, audience)
    path = "/inbox?view=all" if audience == "owner" else "/inbox"
    return Kind(f"review.{name}", label, one, many, path, items, is_timed)


WAITING = _kind("waiting", "A review is waiting", "Review needed", "reviews are waiting")
REMINDER = _kind("reminder", "A reminder is due", "Reminder", "reviews are still waiting", is_timed=True)
ESCALATED = _kind("escalated", "A review is escalated", "Escalated", "reviews were escalated", "escalation", True)
CHANGED = _kind("changed", "An edit resets votes", "Edited, please decide again", "reviews were edited")
STRANDED = _kind(
    "stranded", "A review has too few people left", "Needs reassigning", "reviews need reassigning", "owner"
)
KINDS = (WAITING, REMINDER, ESCALATED, CHANGED, STRANDED)
