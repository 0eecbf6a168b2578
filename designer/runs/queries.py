"""Read runs without their payloads."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from designer.common.jsontext import Json
from designer.runs.models import Run
from designer.runs.serializers import RunSerializer


def runs_for_display() -> QuerySet[Run]:
    related = Run.objects.select_related("workflow", "version", "started_by")
    return related.defer("input_ref", "calls_in_flight", "called_versions", "workflow__document", "version__document")


def run_json(run_id: UUID) -> Json:
    return RunSerializer(get_object_or_404(runs_for_display(), pk=run_id)).data


def last_seq(run_id: UUID) -> int:
    return get_object_or_404(Run.objects.only("last_seq"), pk=run_id).last_seq
