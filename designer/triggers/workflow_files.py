"""Workflows as files for version control. A file holds the plain document; its name may hold the workflow's id."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any
from uuid import UUID

from django.utils.text import slugify
from pydantic import BaseModel

from designer.accounts.models import User
from designer.common import jsontext
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.workflows import drafts
from designer.workflows.document import Document, Edge, Node, Position, Size, read_document
from designer.workflows.models import Workflow

MAX_BYTES = 10_000_000
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def _in_order(given: dict[str, Json], shape: type[BaseModel]) -> dict[str, Json]:
    keys = (field.alias or name for name, field in shape.model_fields.items())
    return {key: given[key] for key in keys if key in given}


def _node_in_order(given: dict[str, Json]) -> dict[str, Json]:
    node = _in_order(given, Node)
    for key, shape in (("position", Position), ("size", Size)):
        if node.get(key):
            node[key] = _in_order(node[key], shape)
    if "config" in node:
        node["config"] = dict(sorted(node["config"].items()))  # deeper down, the order is the designer's own
    return node


def text_of(document: Json) -> str:
    """The same text for the same document, whichever client saved it."""
    ordered = _in_order({"format": 1, "edges": [], **document}, Document)
    ordered["nodes"] = [_node_in_order(node) for node in ordered["nodes"]]
    ordered["edges"] = [_in_order(edge, Edge) for edge in ordered["edges"]]
    return json.dumps(ordered, indent=2, ensure_ascii=False) + "\n"


def write(workflow: Workflow, document: Json, folder: Path) -> Path:
    path = folder / f"{slugify(read_document(document).name)[:60] or 'workflow'}.{workflow.pk}.json"
    path.write_text(text_of(document), encoding="utf-8", newline="\n")
    for earlier in set(folder.glob(f"*.{workflow.pk}.json")) - {path}:  # from before it was renamed
        earlier.unlink()
    return path


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"the key {repeated[0]!r} is given twice in one object")


def read(path: Path) -> Json:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"It is larger than {MAX_BYTES // 10**6} MB.")
        text = path.read_text(encoding="utf-8-sig")
        json.loads(text, object_pairs_hook=_refuse_repeats)
        document = jsontext.parse_untrusted(text)
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise Refusal("It is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON: {error}.") from error
    read_document(document)
    return document


def id_in(text: str) -> UUID | None:
    return UUID(found[0]) if (found := _ID.search(text.lower())) else None


def find(id: UUID | None, name: str) -> Workflow | None:
    """By id if there is one, or else by name."""
    found = list((Workflow.objects.filter(pk=id) if id else Workflow.objects.filter(name=name, archived_at=None))[:5])
    if len(found) > 1:
        raise Refusal(f"Several workflows are named {name!r}. Use an id: {', '.join(str(each.pk) for each in found)}.")
    return found[0] if found else None


def is_published(workflow: Workflow) -> bool:
    return workflow.published is not None and text_of(workflow.published.document) == text_of(workflow.document)


def store(path: Path, document: Json, user: User, *, overwrite: bool) -> tuple[Workflow, str]:
    """The workflow, and a word for what happened to it."""
    id, name = id_in(path.name), read_document(document).name
    workflow = find(id, name)
    if workflow is None:
        with write_transaction():
            kept = {"id": id} if id else {}  # sub-workflow nodes refer to it
            return Workflow.objects.create(name=name, document=document, owner=user, updated_by=user, **kept), "created"
    if text_of(workflow.document) == text_of(document):
        return workflow, "unchanged"
    if not overwrite and not is_published(workflow):
        raise Refusal(
            f"The draft of {workflow.name!r} has changes that are not published, last saved by "
            f"{workflow.updated_by.get_full_name()}. Pass --overwrite to replace them."
        )
    return drafts.save(workflow.pk, workflow.revision, document, user), "updated"
