"""Read runs without their payloads."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from designer.common.api import represented
from designer.common.jsontext import Json
from designer.common.statements import Prepared
from designer.runs.models import Run
from designer.runs.serializers import RunSerializer


def runs_for_display() -> QuerySet[Run]:
    related = Run.objects.select_related("workflow", "version", "started_by")
    return related.defer("input_ref", "calls_in_flight", "called_versions", "workflow__document", "version__document")


@Prepared
def _displayed(run_id: UUID) -> QuerySet[Run]:
    return runs_for_display().filter(id=run_id)


def run_json(run_id: UUID) -> Json:
    return represented(RunSerializer, _displayed.one(run_id))


def last_seq(run_id: UUID) -> int:
    return get_object_or_404(Run.objects.only("last_seq"), pk=run_id).last_seq
