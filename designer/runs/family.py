"""What the run view shows of the runs around one: the way up to its root, and the children of a visit."""

from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet

from designer.runs.models import ChildGroup, Run, RunStatus
from designer.runs.queries import runs_for_display


def ancestors(run: Run) -> list[dict[str, Any]]:
    """From the root down, each with the visit that started the next."""
    found: list[dict[str, Any]] = []
    group_id = run.group_id
    while group_id is not None:
        columns = ("parent", "parent__title", "parent__workflow__name", "node", "visit", "parent__group")
        id, title, name, node, visit, group_id = ChildGroup.objects.values_list(*columns).get(pk=group_id)
        found.insert(0, {"id": id, "title": title or name, "node": node, "visit": visit})
    return found


def children(parent_id: UUID, visit: int) -> tuple[QuerySet[Run], dict[str, int]]:
    """And how many have each status. An item that has no run yet counts as queued while it can still get one."""
    groups = list(ChildGroup.objects.filter(parent=parent_id, visit=visit).only("total", "created", "is_active"))
    counts = dict(Run.objects.filter(group__in=groups).values_list("status").annotate(Count("pk")))
    if to_come := sum(group.total - group.created for group in groups if group.is_active):
        counts[RunStatus.QUEUED] = counts.get(RunStatus.QUEUED, 0) + to_come
    return runs_for_display().filter(parent=parent_id, group__in=groups), counts
