"""The data that a node of a draft can be expected to see: pins first, then the latest runs, then declared fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from django.utils import timezone
from pydantic import ValidationError

from designer.common import jsontext
from designer.common.jsontext import Json, Unwritable
from designer.common.links import absolute_url
from designer.expressions import ExpressionError, Scope, ValueTemplate
from designer.nodes.kind import DEFAULT_PORT, ERROR_PORT, ITEM_PORT
from designer.nodes.kinds.start import StartSettings
from designer.nodes.payload import Payload
from designer.nodes.registry import node_kinds
from designer.runs import events, values
from designer.runs.models import Run
from designer.workflows.document import Edge, Node, read_document
from designer.workflows.field_types import keeps_fields
from designer.workflows.models import Workflow
from designer.workflows.validation import START

RUNS_READ = 5
_READS_PER_RUN = 4  # of up to 5,000 events each, which is enough for the largest workflow
_VISIT_EVENT = re.compile(r'{"seq":\d+,"type":"(executor_invoked|executor_completed)","node":"([^"]+)"')
_MAX_GUESSES = 60  # nodes whose output one request works out, having no run to read it from
_EXAMPLES = {"number": 12.5, "integer": 1, "boolean": True, "date": "2027-01-31", "list": [], "object": {}}


class Sample(NamedTuple):
    value: Json
    port: str = DEFAULT_PORT
    details: dict[str, Json] = {}
    is_example: bool = False  # made up from declared fields
    is_partial: bool = False  # worked out without something that only a run gives, such as a reviewer's answers

    def as_visit(self) -> dict[str, Json]:
        return {**self.details, "output": self.value, "port": self.port}


class Samples:
    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.document = read_document(workflow.document)
        self.nodes = {node.id: node for node in self.document.nodes}
        self._entering: dict[str, list[Edge]] = {id: [] for id in self.nodes}
        for edge in self.document.edges:
            if edge.source in self.nodes and edge.target in self.nodes:
                self._entering[edge.target].append(edge)
        self._unread = self._runs()
        self._lines: dict[tuple[str, str], list[tuple[Run, str]]] = {}
        self._guessed: dict[str, Sample | None] = {}

    def _runs(self) -> Iterator[Run]:
        """The latest runs, each followed by its first item of each container."""
        own = Run.objects.filter(workflow=self.workflow).only("root_id", "scope")
        has_items = any(node.parent for node in self.document.nodes)
        for run in own.filter(scope=None).order_by("-created_at")[:RUNS_READ]:
            yield run
            if has_items:
                yield from own.filter(root_id=run.family_id, position=0).exclude(scope=None)[:RUNS_READ]

    def _read(self, run: Run) -> None:
        """Note the run's last line of each type and node. Lines are parsed only when they are asked for."""
        latest: dict[tuple[str, str], str] = {}
        seq = 0
        for _ in range(_READS_PER_RUN):
            lines = events.read(run.pk, seq)
            if not lines:
                break
            latest |= {(head[1], head[2]): line for line in lines if (head := _VISIT_EVENT.match(line))}
            seq += len(lines)
        for (type, id), line in latest.items():
            if id != run.scope:  # there it stands for the item
                self._lines.setdefault((type, id), []).append((run, line))

    def _events(self, type: str, id: str) -> Iterator[tuple[Run, dict[str, Any]]]:
        """One from each run that has one, the latest first."""
        found = self._lines.setdefault((type, id), [])
        for index in count():
            while index == len(found):
                if (unread := next(self._unread, None)) is None:
                    return
                self._read(unread)
            yield found[index][0], jsontext.load(found[index][1])

    def _recorded(self, type: str, id: str) -> Sample | None:
        real = (each for each in self._events(type, id) if not (each[1].get("details") or {}).get("pinned"))
        if (latest := next(real, None)) is None:
            return None
        run, event = latest
        value = values.load(run.family_id, [Payload(event["ref"])])[0].value if "ref" in event else event["data"]
        return Sample(value, event.get("port", DEFAULT_PORT), event.get("details", {}))

    def recorded_output(self, id: str) -> Sample | None:
        return self._recorded("executor_completed", id)

    def output(self, id: str) -> Sample | None:
        node = self.nodes.get(id)
        if node is None:
            return None
        if node.pin is not None:
            kind, pin = node_kinds().get(node.kind), node.pin
            return Sample(pin.value, pin.port, kind.details_by(pin.port, pin.details) if kind else pin.details)
        return self.recorded_output(id) or self._once(id, lambda: self._guess(node))

    def _once(self, key: str, guess: Callable[[], Sample | None]) -> Sample | None:
        if key not in self._guessed and len(self._guessed) < _MAX_GUESSES:
            self._guessed[key] = None  # a loop comes back here
            self._guessed[key] = guess()
        return self._guessed.get(key)

    def _guess(self, node: Node) -> Sample | None:
        if node.kind == START:
            with suppress(ValidationError):
                fields = StartSettings.model_validate({"fields": node.config.get("fields", [])}).fields
                example = {f.name: next(iter(f.choices), _EXAMPLES.get(f.type, f.name.upper())) for f in fields}
                return Sample(example, is_example=True) if fields else None
        if node.kind not in ("join", "set") and not keeps_fields(node.kind, node.config, DEFAULT_PORT):
            return None
        given = self.input(node.id)
        if given is None:
            return None
        kind = node_kinds()[node.kind]
        port, is_partial = kind.port_names(node.config)[0], given.is_partial or node.kind == "review"
        sent = Sample(given.value, port, kind.details_by(port, {}), given.is_example, is_partial)
        if node.kind != "set" or not isinstance(fields := node.config.get("fields", {}), dict):
            return sent
        keeps = isinstance(given.value, dict) and keeps_fields(node.kind, node.config, DEFAULT_PORT)
        added = {name: self._evaluated(node.id, source, given) for name, source in fields.items()}
        is_partial |= any(value is None for value in added.values())
        return sent._replace(value={**given.value, **added} if keeps else added, is_partial=is_partial)

    def _evaluated(self, reader: str, source: Json, given: Sample) -> Json:
        with suppress(ExpressionError, Unwritable):
            expression = ValueTemplate(source)
            return expression.evaluate(self.scope(reader, given.value, expression.references))
        return None

    def input(self, id: str) -> Sample | None:
        if self.nodes[id].kind == START:
            return self.output(id)
        if self.nodes[id].kind == "join":
            parts = {edge.source: part for edge in self._entering[id] if (part := self.output(edge.source))}
            joined = {source: part.value for source, part in parts.items()}
            is_example = any(part.is_example for part in parts.values())
            is_partial = any(e.source not in parts or parts[e.source].is_partial for e in self._entering[id])
            return Sample(joined, is_example=is_example, is_partial=is_partial) if parts else None
        arriving = [sample for edge in self._entering[id] if (sample := self._along(edge))]
        real = [sample for sample in arriving if not sample.is_example]
        return real[0] if real else self._recorded("executor_invoked", id) or next(iter(arriving), None)

    def _along(self, edge: Edge) -> Sample | None:
        if edge.port == ITEM_PORT and self.nodes[edge.target].parent == edge.source:
            return self._item(edge.source)
        sent = self.output(edge.source)
        return sent if sent and (sent.port == ERROR_PORT) == (edge.port == ERROR_PORT) else None

    def _item(self, container: str) -> Sample | None:
        def first() -> Sample | None:
            given = self.input(container)
            items = given and self._evaluated(
                container, self.nodes[container].config.get("items", "{{ input }}"), given
            )
            return Sample(items[0], ITEM_PORT, {"index": 0}) if isinstance(items, list) and items else None

        return self._once(f"{container} item", first)

    def seen_by(self, reader: str, id: str) -> Sample | None:
        """`nodes.ID` in the reader's expressions. From inside a container, that is the item."""
        around: set[str] = set()
        while reader in self.nodes and (parent := self.nodes[reader].parent) and parent not in around:
            around.add(reader := parent)
        return self._item(id) if id in around and id in self.nodes else self.output(id)

    def earlier_than(self, id: str) -> list[str]:
        """The nodes from which this one can be reached, the nearest first."""
        found = dict.fromkeys(edge.source for edge in self._entering[id])
        pending = list(found)
        for each in pending:
            further = [edge.source for edge in self._entering[each] if edge.source not in found]
            found |= dict.fromkeys(further)
            pending += further
        return list(found)

    @cached_property
    def run_facts(self) -> dict[str, Json]:
        return {
            "id": "00000000-0000-0000-0000-000000000000",
            "workflow": self.document.name,
            "title": "",
            "trigger": "manual",
            "started_at": timezone.now().isoformat(),
            "is_test": True,
            "item_index": 0,
            "callbacks": {
                id: absolute_url("/(one-time address)") for id, node in self.nodes.items() if node.kind == "callback"
            },
        }

    def scope(self, reader: str, input: Json, references: Iterable[str]) -> Scope:
        visits = {id: sample.as_visit() for id in references if (sample := self.seen_by(reader, id))}
        return Scope({"input": input, "nodes": visits, "vars": {}, "run": self.run_facts})
