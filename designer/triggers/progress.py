"""How far batches have come. The counts are their runs', so the two cannot disagree."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Count, Q, QuerySet

from designer.runs.models import Run, RunStatus
from designer.triggers.models import Batch, Chore


class BatchStatus(models.TextChoices):
    RUNNING = "running"
    WAITING = "waiting"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    FINISHED = "finished"


class Progress(NamedTuple):
    status: BatchStatus
    counts: dict[str, int]


def batches_for_display() -> QuerySet[Batch]:
    related = Batch.objects.select_related("workflow", "version", "started_by")
    return related.defer("skipped_rows", "called_versions", "workflow__document", "version__document")


def progress_of(batches: Sequence[Batch]) -> dict[object, Progress]:
    """By batch id."""
    tallies = {status: Count("pk", filter=Q(status=status)) for status in RunStatus.values}
    runs = Run.objects.filter(source_id__in=[batch.pk for batch in batches]).values("source_id")
    found: dict[object, Any] = {row.pop("source_id"): row for row in map(dict, runs.annotate(**tallies))}
    return {batch.pk: _progress(batch, found.get(batch.pk) or dict.fromkeys(tallies, 0)) for batch in batches}


def _progress(batch: Batch, counts: dict[str, int]) -> Progress:
    not_runs_yet = batch.total - sum(counts.values())
    counts["cancelled" if batch.cancelled_at else "queued"] += not_runs_yet
    if batch.chore == Chore.CANCEL:
        status = BatchStatus.CANCELLING
    elif batch.chore or counts["queued"] or counts["running"]:
        status = BatchStatus.RUNNING
    elif counts["waiting"]:
        status = BatchStatus.WAITING
    else:
        status = BatchStatus.CANCELLED if batch.cancelled_at else BatchStatus.FINISHED
    return Progress(status, counts)
