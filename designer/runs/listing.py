"""The list of runs. A page reads a bounded stretch of one index, so no filter makes it slow."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self
from uuid import UUID

from django.db.models import CharField, Q, QuerySet, UUIDField
from django.db.models.functions import Cast

from designer.common.errors import InvalidFields
from designer.runs.models import Run, RunStatus
from designer.runs.queries import runs_for_display
from designer.workflows.models import Workflow

MOST_EXAMINED = 100_000

# Each of these columns has an index that goes on with `created_at`.
_INDEXED: dict[str, Any] = {"parent": UUIDField(), "workflow": UUIDField(), "status": CharField()}
_PLAIN = {"trigger": "trigger", "failed_node": "failed_node", "test": "is_test"}
_BEGINNING = datetime.min.replace(tzinfo=UTC)


class Cursor(NamedTuple):
    """The list goes on with what sorts after this."""

    created_at: datetime
    id: UUID

    def __str__(self) -> str:
        return urlsafe_b64encode(f"{self.created_at.isoformat()} {self.id}".encode()).decode()

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            created_at, id = urlsafe_b64decode(text).decode().split(" ")
            return cls(datetime.fromisoformat(created_at).astimezone(UTC), UUID(id))
        except (ValueError, OverflowError) as error:
            raise InvalidFields({"cursor": "This is not a cursor that the list gave."}) from error


class Page(NamedTuple):
    runs: list[Run]
    next: Cursor | None
    searched_to: datetime | None = None  # set when the page is short because its stretch has ended


def _in_period(filters: dict[str, Any]) -> QuerySet[Run]:
    runs = Run.objects.order_by("-created_at")
    # One upper bound only: given two, SQLite may start from the further.
    ends = [filters["until"]] if "until" in filters else []
    if "cursor" in filters:
        created_at, id = Cursor.read(filters["cursor"])
        if not ends or created_at < ends[0]:
            ends, runs = [], runs.filter(created_at__lte=created_at).exclude(created_at=created_at, id__gte=id)
    return runs.filter(created_at__lt=ends[0]) if ends else runs


def _narrowest(period: QuerySet[Run], equal: dict[str, Any], since: datetime) -> tuple[dict[str, Any], datetime | None]:
    """The index on which the page can look furthest back, and how far that is; None for all the way."""
    options = []
    for leading in [{name: value} for name, value in equal.items()] or [{}]:
        times = period.filter(**leading, created_at__gte=since).values_list("created_at", flat=True)
        horizon = next(iter(times[MOST_EXAMINED : MOST_EXAMINED + 1]), None)
        if horizon is None:
            return leading, None
        options.append((leading, horizon))
    return min(options, key=lambda option: option[1])


def _wanted(filters: dict[str, Any]) -> Q:
    wanted = Q(**{column: filters[name] for name, column in _PLAIN.items() if filters.get(name) is not None})
    if text := filters.get("search"):
        named = Workflow.objects.filter(name__icontains=text)
        wanted &= Q(title__icontains=text) | Q(error__icontains=text) | Q(idempotency_key=text) | Q(workflow__in=named)
    if "parent" in filters or "failed_node" in filters or filters.get("trigger") == "parent":
        return wanted
    # A workflow's own list has the runs that other workflows called, but not the items of its For each.
    return wanted & (Q(scope=None) if "workflow" in filters else Q(depth=0))


def page_of(filters: dict[str, Any]) -> Page:
    """`filters` come from `RunsQuerySerializer`."""
    with suppress(ValueError):
        if found := list(runs_for_display().filter(pk=UUID(filters.get("search", "")))):
            return Page(found, None)
    equal = {name: filters[name] for name in _INDEXED if name in filters}
    if "failed_node" in filters:
        equal.setdefault("status", RunStatus.FAILED)
    period, since, limit = _in_period(filters), filters.get("since", _BEGINNING), filters["limit"]
    leading, horizon = _narrowest(period, equal, since)
    runs = period.filter(_wanted(filters), **leading, created_at__gte=horizon or since)
    for name in equal.keys() - leading.keys():
        # SQLite has no statistics to choose an index by; the cast hides the others from it.
        runs = runs.alias(**{f"its_{name}": Cast(name, _INDEXED[name])}).filter(**{f"its_{name}": equal[name]})
    keys = list(runs.order_by("-created_at", "-id").values_list("created_at", "id")[: limit + 1])
    shown = runs_for_display().in_bulk([id for _, id in keys[:limit]])
    found = [shown[id] for _, id in keys[:limit] if id in shown]
    if len(keys) > limit:
        return Page(found, Cursor(*keys[limit - 1]))
    return Page(found, None if horizon is None else Cursor(horizon, UUID(int=0)), horizon)
