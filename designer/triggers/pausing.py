"""Whether a workflow's triggers may start runs."""

from typing import Any, cast
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from designer.accounts import audit
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.common.statements import Prepared
from designer.triggers.models import Pause
from designer.workflows.models import Workflow


def set_paused(workflow_id: UUID, paused: bool, user: User) -> None:
    """Hold or release every trigger of a workflow. Runs and batches that have begun go on."""
    with write_transaction():
        workflow = get_object_or_404(Workflow.objects.only("name"), pk=workflow_id)
        if paused:
            _, changed = Pause.objects.get_or_create(workflow=workflow, defaults={"paused_by": user})
        else:
            changed = Pause.objects.filter(workflow=workflow).delete()[0] > 0
        if changed:
            verb = "paused" if paused else "resumed"
            audit.record(user, f"triggers.{verb}", workflow_id, f"{verb.title()} the triggers of {workflow.name}")


def is_paused(workflow_id: UUID) -> bool:
    return Pause.objects.filter(workflow=workflow_id).exists()


def paused_workflows() -> set[UUID]:
    return set(Pause.objects.values_list("workflow", flat=True))


class Held(Conflict):
    """The workflow takes no runs from triggers just now."""


@Prepared
def standing_of(workflow_id: UUID) -> QuerySet[Any]:
    paused = Exists(Pause.objects.filter(workflow=OuterRef("pk")))
    return Workflow.objects.only("published", "archived_at").annotate(is_paused=paused).filter(id=workflow_id)


def version_to_fire(workflow_id: UUID) -> UUID:
    """The published version, unless the workflow's triggers are held."""
    workflow = standing_of.one(workflow_id)
    if workflow.archived_at is not None:
        raise Held("This workflow is archived.")
    if workflow.is_paused:
        raise Held("This workflow's triggers are paused.")
    if workflow.published_id is None:
        raise Conflict("This workflow has not been published.")
    return cast(UUID, workflow.published_id)
