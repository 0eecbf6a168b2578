"""The inbox's lists: which reviews, in which order, and how many."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from designer.accounts.models import User
from designer.reviews.assignments import assigned_to, named_in, visible_to, waiting_for
from designer.reviews.models import ANYONE, Action, Activity, Assignee, Review, ReviewStatus
from designer.reviews.search import shortest
from designer.workflows.models import Workflow

VIEWS = ("todo", "mine", "groups", "done", "all")
ORDERS = {"newest": "-created_at", "oldest": "created_at", "due": "due_rank", "priority": "priority_rank"}
MAX_COUNT = 10_000

_CLOSED = Q(closed_at__isnull=False)


def _personal(user: User) -> Q:
    return named_in(user) | Q(claimed_by=user)


def _in_view(view: str, user: User) -> Q:
    if view == "groups":  # with those that a colleague has claimed or that wait for a second vote
        return Q(status=ReviewStatus.OPEN) & assigned_to(user) & ~_personal(user)
    if view == "mine":
        return Q(status=ReviewStatus.OPEN) & _personal(user)
    return {"todo": waiting_for(user), "done": _CLOSED, "all": Q(status=ReviewStatus.OPEN)}[view]


def is_overdue() -> Q:
    """A deadline closes its review, so one that is open is overdue once it has had to be chased."""
    chased = Activity.objects.filter(review=OuterRef("pk"), action__in=[Action.REMINDED, Action.ESCALATED])
    return Q(due_at__lt=Now()) | Q(Exists(chased))


def _assigned_to_group(group: str) -> Q:
    if group == "anyone":
        return Q(assignment=ANYONE)
    if group == "people":
        return ~Q(assignment=ANYONE) & ~Q(assignment__in=Assignee.objects.exclude(group=None).values("assignment"))
    return Q(assignment__in=Assignee.objects.filter(group=int(group)).values("assignment"))


def matching(user: User, wanted: dict[str, Any]) -> QuerySet[Review]:
    reviews = visible_to(user)
    if "view" in wanted:
        reviews = reviews.filter(_in_view(wanted["view"], user))
    if "status" in wanted:
        reviews = reviews.filter(_CLOSED if wanted["status"] == "closed" else Q(status=wanted["status"]))
    for word in wanted.get("search", "").casefold().split():
        reviews = reviews.filter(search_text__contains=shortest(word))
    if "group" in wanted:
        reviews = reviews.filter(_assigned_to_group(wanted["group"]))
    if wanted.get("overdue"):
        reviews = reviews.filter(is_overdue(), status=ReviewStatus.OPEN)
    lookups = {"source": "run__source_id", "since": "created_at__gte", "until": "created_at__lt"}
    lookups["closed_since"] = "closed_at__gte"
    lookups |= {name: name for name in ("run", "workflow", "priority", "outcome")}
    return reviews.filter(**{lookup: wanted[name] for name, lookup in lookups.items() if name in wanted})


def order(wanted: dict[str, Any]) -> str:
    if "sort" in wanted:
        return ORDERS[wanted["sort"]]
    return "-closed_at" if wanted.get("view") == "done" or wanted.get("status") == "closed" else ORDERS["newest"]


def counts(user: User) -> dict[str, int]:
    """Each stops at `MAX_COUNT`, because every open page asks again after every change."""
    views = {"open": "todo", "mine": "mine", "groups": "groups"}
    # In this order, SQLite counts from the one index that has every column needed.
    lists = {name: matching(user, {"view": view}).order_by("created_at") for name, view in views.items()}
    return {name: reviews.values("status")[:MAX_COUNT].count() for name, reviews in lists.items()}


def workflows_with_reviews(user: User) -> QuerySet[Workflow]:
    theirs = visible_to(user).values("workflow")
    return Workflow.objects.filter(pk__in=theirs).only("name").order_by("name")
