"""Reviews that are open now, and how long those decided in a range took, by workflow and by group."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet

from designer.dashboard import tallies
from designer.dashboard.tallies import Tally
from designer.reviews.listing import is_overdue
from designer.reviews.models import ANYONE, Assignee, Review, ReviewStatus

_UNGROUPED = {True: ("anyone", "Any reviewer"), False: ("people", "Named people")}  # the inbox's `group` values


@dataclass
class _Sum:
    open: int = 0
    overdue: int = 0
    timed_out: float = 0
    times: dict[str, float] = field(default_factory=dict)

    def row(self) -> dict[str, Any]:
        return {
            "open": self.open,
            "overdue": self.overdue,
            "timed_out": self.timed_out,
            "decided": sum(self.times.values()),
            "p50_seconds": tallies.percentile(self.times, 0.5),
            "p95_seconds": tallies.percentile(self.times, 0.95),
        }


def open_reviews() -> QuerySet[Review]:
    return Review.objects.filter(status=ReviewStatus.OPEN, tester=None)


def counts_of_open() -> dict[str, Count]:
    return {"open": Count("status"), "overdue": Count("status", filter=is_overdue())}


def review_figures(by_workflow: Mapping[str, Tally], names: Mapping[str, str]) -> dict[str, Any]:
    """A review that is assigned to two groups counts for each."""
    cells: dict[tuple[str, str], _Sum] = defaultdict(_Sum)
    for id, assignment, open, overdue in (
        open_reviews().values_list("workflow", "assignment").annotate(**counts_of_open())
    ):
        if str(id) in names:
            cells[str(id), assignment] = _Sum(open, overdue)
    for id, tally in by_workflow.items():
        for assignment, count in tally.get(tallies.TIMED_OUT, {}).items():
            cells[id, assignment].timed_out = count
        for metric, times in tally.items():
            if metric.startswith(tallies.DECISION_TIMES):
                cells[id, metric.removeprefix(tallies.DECISION_TIMES)].times = times

    groups_of: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for assignment, id, name in Assignee.objects.exclude(group=None).values_list("assignment", "group", "group__name"):
        groups_of[assignment].append((str(id), name))

    total, workflows = _Sum(), defaultdict[str, _Sum](_Sum)
    groups = defaultdict[tuple[str, str], _Sum](_Sum)
    for (id, assignment), cell in cells.items():
        own_groups = groups_of[assignment] or [_UNGROUPED[assignment == ANYONE]]
        for each in (total, workflows[id], *(groups[group] for group in own_groups)):
            each.open += cell.open
            each.overdue += cell.overdue
            each.timed_out += cell.timed_out
            tallies.add_numbers(each.times, cell.times)
    return {
        **total.row(),
        "by_workflow": _busiest_first([{"id": id, "name": names[id], **each.row()} for id, each in workflows.items()]),
        "by_group": _busiest_first([{"id": id, "name": name, **each.row()} for (id, name), each in groups.items()]),
    }


def _busiest_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (-row["open"], -row["decided"], row["name"]))
