"""Workflows as files for version control. A file holds the plain document; its name may hold the workflow's id."""

import re
from pathlib import Path
from uuid import UUID

from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.workflows import drafts
from designer.workflows.document import read_document
from designer.workflows.files import MAX_BYTES, are_same, document_in, stem_of, text_of
from designer.workflows.models import Workflow

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def write(workflow: Workflow, document: Json, folder: Path) -> Path:
    path = folder / f"{stem_of(document)}.{workflow.pk}.json"
    path.write_text(text_of(document), encoding="utf-8", newline="\n")
    for earlier in set(folder.glob(f"*.{workflow.pk}.json")) - {path}:  # from before it was renamed
        earlier.unlink()
    return path


def read(path: Path) -> Json:
    try:
        with path.open("rb") as file:
            return document_in(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error


def id_in(text: str) -> UUID | None:
    """The last one, since a workflow's name, which comes before it, may hold another."""
    return UUID(found[-1]) if (found := _ID.findall(text.lower())) else None


def find(id: UUID | None, name: str) -> Workflow | None:
    """By id if there is one, or else by name."""
    found = list((Workflow.objects.filter(pk=id) if id else Workflow.objects.filter(name=name, archived_at=None))[:5])
    if len(found) > 1:
        raise Refusal(f"Several workflows are named {name!r}. Use an id: {', '.join(str(each.pk) for each in found)}.")
    return found[0] if found else None


def store(path: Path, document: Json, user: User, *, overwrite: bool) -> tuple[Workflow, str]:
    """The workflow, and a word for what happened to it."""
    id, name = id_in(path.name), read_document(document).name
    workflow = find(id, name) if id or "name" in document else None  # the default name is no sign of being the same
    if workflow is None:
        with write_transaction():
            kept = {"id": id} if id else {}  # sub-workflow nodes refer to it
            return Workflow.objects.create(name=name, document=document, owner=user, updated_by=user, **kept), "created"
    if are_same(workflow.document, document):
        return workflow, "unchanged"
    if not overwrite and workflow.has_changes:
        raise Refusal(
            f"The draft of {workflow.name!r} has changes that are not published, last saved by "
            f"{workflow.updated_by.get_full_name()}. Pass --overwrite to replace them."
        )
    return drafts.save(workflow.pk, workflow.revision, document, user), "updated"
