"""Follow the start node's declared types through a workflow, and find where they cannot fit."""

from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from designer.expressions import Expression
from designer.expressions.inference import BOOLEAN, LIST, NUMBER, OBJECT, TEXT, Known, mismatches, result_type
from designer.nodes.fields import DeclaredField
from designer.nodes.kind import ERROR_PORT
from designer.workflows.document import Edge
from designer.workflows.validation import START, Analysis, Problem

# The kinds that send on the fields that they receive. Nothing is assumed about what any other kind sends.
_KEEP_FIELDS = ("delay", "review", "set", "switch", "variables")
_FAMILIES = {"number": NUMBER, "integer": NUMBER, "boolean": BOOLEAN, "list": LIST, "object": OBJECT}
_CONVERTS_TO = {TEXT: (TEXT, NUMBER, BOOLEAN), NUMBER: (TEXT, NUMBER, BOOLEAN)}

Fields = dict[str, str]


def keeps_fields(kind: str, config: Mapping[str, Any], port: str) -> bool:
    return kind in _KEEP_FIELDS and not (kind == "set" and (port == ERROR_PORT or config.get("keep_input") is False))


def _declared(fields: list[DeclaredField]) -> Fields:
    return {field.name: _FAMILIES.get(field.type, TEXT) for field in fields}


def _expressions(value: Any, path: str = "") -> Iterator[tuple[str, Expression]]:
    if isinstance(value, Expression):
        yield path.lstrip("."), value
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from _expressions(getattr(value, name), f"{path}.{field.alias or name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _expressions(item, f"{path}.{index}")


class FieldTypes:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        starts = [id for id in analysis.starts[:1] if id in analysis.nodes]
        self._received: dict[str, Fields] = {id: _declared(self._settings(id).fields) for id in starts}
        self._of_start = {
            f"nodes.{id}.output.{name}": type for id in starts for name, type in self._received[id].items()
        }
        leaving: dict[str, list[Edge]] = {}
        for edge in analysis.document.edges:
            if edge.target in analysis.by_id and edge.target not in starts:
                leaving.setdefault(edge.source, []).append(edge)
        pending = list(starts)
        while pending:  # a node keeps only what all its edges agree on, so this ends
            for edge in leaving.get(pending.pop(), ()):
                sent, before = self._sent(edge), self._received.get(edge.target)
                agreed = sent if before is None else dict(before.items() & sent.items())
                if agreed != before:
                    self._received[edge.target] = agreed
                    pending.append(edge.target)

    def _settings(self, id: str) -> Any:
        return self._analysis.nodes[id].settings

    def _known(self, id: str) -> Known:
        received = self._received.get(id, {})
        return lambda path: (
            received.get(path.removeprefix("input.")) if path.startswith("input.") else self._of_start.get(path)
        )

    def _sent(self, edge: Edge) -> Fields:
        node = self._analysis.by_id[edge.source]
        if node.id not in self._analysis.nodes:
            return {}
        if node.kind == START:
            return self._received[node.id]
        kept = self._received[node.id] if keeps_fields(node.kind, node.config, edge.port) else {}
        written: dict[str, str | None] = {}
        if node.kind == "review":  # an answer left empty keeps the input's field, so it may have either type
            written = {field.name: None for field in getattr(self._settings(node.id), "fields", ())}
        if node.kind == "set" and edge.port != ERROR_PORT:
            known = self._known(node.id)
            written = {name: result_type(source, known) for name, source in node.config.get("fields", {}).items()}
        sent = kept | {name: type for name, type in written.items() if type}
        for name in (name for name, type in written.items() if not type):
            sent.pop(name, None)
        return sent

    def problems(self, inputs_of: Mapping[UUID, list[DeclaredField]]) -> Iterator[Problem]:
        """`inputs_of` has the input fields of the workflows that this one calls."""
        for id, node in self._analysis.nodes.items():
            settings, known = self._settings(id), self._known(id)
            for setting, expression in _expressions(settings) if self._of_start or self._received.get(id) else ():
                if expression.roots or expression.references:
                    for message in dict.fromkeys(mismatches(expression, known)):
                        yield Problem(message, id, setting=setting)
            if node.kind.name == "for_each" and (type := result_type(settings.items.source, known)) not in (None, LIST):
                yield Problem(f"This is {type}, but the items must be a list.", id, setting="items")
            if node.kind.name == "subworkflow":
                for message in self._call_faults(id, inputs_of.get(settings.workflow, [])):
                    yield Problem(message, id, setting="input")

    def _call_faults(self, id: str, wanted: list[DeclaredField]) -> Iterator[str]:
        source, known = self._settings(id).input.source, self._known(id)
        given: Mapping[str, str | None] = {}
        if isinstance(source, dict):
            given = {name: result_type(part, known) for name, part in source.items()}
            for field in wanted:
                if field.required and field.name not in source:
                    yield f"The workflow that it runs needs the field {field.name!r}."
        elif isinstance(source, str) and source.replace(" ", "") == "{{input}}":
            given = self._received.get(id, {})
        for name, needed in _declared(wanted).items():
            if (type := given.get(name)) and needed not in _CONVERTS_TO.get(type, (type,)):
                yield f"The field {name!r} is {type} here, but the workflow that it runs declares it as {needed}."
