"""What differs between two documents, and who made each difference in a draft."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from designer.accounts.models import User
from designer.common.jsontext import Json, storable_text
from designer.workflows.document import Document, Node, read_document
from designer.workflows.models import Contribution, Workflow

_GRAPH = {"nodes", "edges"}
_LAYOUT = {"position", "size"}


@dataclass
class Change:
    type: Literal["added", "removed", "changed", "moved"]
    node: str | None = None
    edge: dict[str, str] | None = None
    setting: str | None = None  # the workflow's or the node's own, or else "config.NAME"
    before: Json = None
    after: Json = None
    authors: list[User] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """What was changed, however it was. A node's subject begins the subjects of its parts."""
        if self.edge:
            return storable_text("\n".join(["", "", *self.edge.values()]), 700)
        return storable_text(f"{self.node or ''}\n{'position' if self.type == 'moved' else self.setting or ''}", 700)


def _differing(before: dict[str, Json], after: dict[str, Json], node: str | None = None) -> Iterator[Change]:
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if json.dumps(old) != json.dumps(new):  # unlike ==, this tells 1 from 1.0 and from true
            yield Change("changed", node, setting=name, before=old, after=new)


def _settings_of(node: Node) -> dict[str, Json]:
    own = node.model_dump(include={"kind", "name", "parent", "pin"})
    return own | {f"config.{name}": value for name, value in node.config.items()}


def changes_between(before: Document, after: Document) -> Iterator[Change]:
    yield from _differing(before.model_dump(exclude=_GRAPH), after.model_dump(exclude=_GRAPH))
    earlier = {node.id: node for node in before.nodes}
    for node in after.nodes:
        old = earlier.pop(node.id, None)
        if old is None:
            yield Change("added", node.id, after=node.config)
        else:
            if old.model_dump_json(exclude=_LAYOUT) != node.model_dump_json(exclude=_LAYOUT):
                yield from _differing(_settings_of(old), _settings_of(node), node.id)
            if (old.position, old.size) != (node.position, node.size):
                yield Change("moved", node.id)
    yield from (Change("removed", id, before=node.config) for id, node in earlier.items())
    had, has = dict.fromkeys(before.edges), dict.fromkeys(after.edges)
    yield from (Change("added", edge=edge.as_json()) for edge in has if edge not in had)
    yield from (Change("removed", edge=edge.as_json()) for edge in had if edge not in has)


def note_contributions(workflow: Workflow, changes: list[Change], user: User) -> None:
    rows = [Contribution(workflow=workflow, subject=subject, user=user) for subject in {c.subject for c in changes}]
    Contribution.objects.bulk_create(rows, ignore_conflicts=True)


def unpublished_changes(workflow: Workflow) -> list[Change]:
    """From the published version to the draft, each with everyone who had a hand in it."""
    draft = read_document(workflow.document)
    live = draft.model_copy(update={"nodes": [], "edges": []})
    if workflow.published is not None:
        live = read_document(workflow.published.document)
    authors: dict[str, list[User]] = {}
    for each in workflow.contributions.select_related("user").order_by("pk"):
        node, _, part = each.subject.partition("\n")
        authors.setdefault(each.subject, []).append(each.user)
        if node and part != "position":
            authors.setdefault(node, []).append(each.user)
    changes = list(changes_between(live, draft))
    for change in changes:
        # What nobody has added since was there when the workflow was made.
        first = [workflow.owner] if workflow.published is None and change.subject not in authors else []
        whole_node = change.node if change.type == "added" else None
        change.authors = list(dict.fromkeys([*first, *authors.get(whole_node or change.subject, [])]))
    return changes
