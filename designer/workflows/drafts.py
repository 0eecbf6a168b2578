"""The rules for changing a workflow."""

from uuid import UUID

from django.db.models import Max
from django.shortcuts import get_object_or_404
from django.utils import timezone

from designer.accounts import audit
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.common.jsontext import Json
from designer.workflows.changes import changes_between, note_contributions
from designer.workflows.dependencies import require_runnable
from designer.workflows.document import read_document
from designer.workflows.files import are_same
from designer.workflows.models import Version, Workflow


def create(document: Json, user: User) -> Workflow:
    name = read_document(document).name
    with write_transaction():
        return Workflow.objects.create(name=name, document=document, owner=user, updated_by=user)


def _require_in_use(workflow: Workflow) -> None:
    if workflow.archived_at is not None:
        raise Conflict("This workflow is archived. Bring it back from the archive first.", archived=True)


def _require_revision(workflow: Workflow, revision: int) -> None:
    _require_in_use(workflow)
    if workflow.revision != revision:
        saved_by = workflow.updated_by.get_full_name()
        raise Conflict(
            f"The draft is at revision {workflow.revision}, saved by {saved_by}, not at revision {revision}.",
            revision=workflow.revision,
            saved_by=saved_by,
        )


def _locked_at(workflow_id: UUID, revision: int) -> Workflow:
    workflow = get_object_or_404(Workflow.objects.select_for_update(no_key=True).defer("document"), pk=workflow_id)
    _require_revision(workflow, revision)
    return workflow


def save(workflow_id: UUID, revision: int, document: Json, user: User) -> Workflow:
    after = read_document(document)
    # Compared before the lock is taken. It is the draft being replaced, or else the revision is stale.
    before = get_object_or_404(Workflow, pk=workflow_id)
    _require_revision(before, revision)
    changes = list(changes_between(read_document(before.document), after))
    with write_transaction():
        workflow = _locked_at(workflow_id, revision)
        note_contributions(workflow, changes, user)
        workflow.name, workflow.document, workflow.revision = after.name, document, revision + 1
        workflow.has_changes = workflow.published is None or not are_same(workflow.published.document, document)
        workflow.updated_by, workflow.updated_at = user, timezone.now()
        workflow.save()
    return workflow


def _new_version(workflow: Workflow, number: int | None, user: User) -> Version:
    return Version.objects.create(
        workflow=workflow, number=number, revision=workflow.revision, document=workflow.document, created_by=user
    )


def publish(workflow: Workflow, user: User, revision: int | None = None) -> Version:
    """Make the draft the version that runs. With `revision`, only if nobody has saved since."""
    require_runnable(workflow.document)
    with write_transaction():
        locked = _locked_at(workflow.pk, workflow.revision)
        if revision is not None:
            _require_revision(locked, revision)
        latest = workflow.versions.aggregate(latest=Max("number"))["latest"] or 0
        version = _new_version(workflow, latest + 1, user)
        Workflow.objects.filter(pk=workflow.pk).update(published=version, has_changes=False)
        workflow.contributions.all().delete()
        audit.record(user, "workflow.published", workflow.pk, f"Published version {version.number} of {workflow.name}")
    return version


def version_to_run(workflow: Workflow, user: User, test: bool) -> UUID:
    _require_in_use(workflow)
    if not test:
        if workflow.published_id is None:
            raise Conflict('This workflow has not been published. Publish it, or send "test": true to run the draft.')
        return workflow.published_id
    workflow.refresh_from_db(fields=["document", "revision"])
    known = workflow.versions.filter(number=None, revision=workflow.revision).values_list("pk", flat=True).first()
    if known is not None:
        return known
    require_runnable(workflow.document)
    with write_transaction():
        return _new_version(workflow, None, user).pk


def trial_version(workflow: Workflow, document: Json, user: User) -> UUID:
    """A version for testing something other than the draft. No draft has revision 0."""
    _require_in_use(workflow)
    require_runnable(document)
    with write_transaction():
        return Version.objects.create(workflow=workflow, revision=0, document=document, created_by=user).pk


def set_archived(workflow: Workflow, archived: bool, user: User) -> None:
    """Runs under way go on, and so do published workflows that call this one."""
    with write_transaction():
        other_way = Workflow.objects.filter(pk=workflow.pk, archived_at__isnull=archived)
        if other_way.update(archived_at=timezone.now() if archived else None):
            action, verb = ("archived", "Archived") if archived else ("unarchived", "Brought back")
            audit.record(user, f"workflow.{action}", workflow.pk, f"{verb} {workflow.name}")
