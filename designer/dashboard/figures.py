"""The dashboard's figures."""

from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.utils import timezone

from designer.reviews.models import Review, ReviewStatus
from designer.runs.models import ENDED, Run, RunStatus

DAYS = 7


def figures() -> dict[str, Any]:
    runs = Run.objects.filter(is_test=False, scope=None)
    recent = runs.filter(created_at__gte=timezone.now() - timedelta(days=DAYS), status__in=ENDED)
    unfinished = runs.filter(status__in=[status for status in RunStatus if status not in ENDED])
    totals = dict.fromkeys(RunStatus.values, 0)
    workflows: dict[Any, dict[str, Any]] = {}
    for counted in (recent, unfinished):
        for id, name, status, count in counted.values_list("workflow", "workflow__name", "status").annotate(
            Count("pk")
        ):
            totals[status] += count
            workflows.setdefault(id, {"id": id, "name": name, "runs": dict.fromkeys(totals, 0)})["runs"][status] = count
    return {
        "days": DAYS,
        "runs": totals,
        "open_reviews": Review.objects.filter(status=ReviewStatus.OPEN, tester=None).count(),
        "workflows": sorted(workflows.values(), key=lambda row: -sum(row["runs"].values())),
    }
