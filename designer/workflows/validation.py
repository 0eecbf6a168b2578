"""Find everything that keeps a document from running."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from designer.common.errors import field_errors
from designer.expressions import Expression
from designer.nodes.kind import NodeKind
from designer.nodes.registry import node_kinds
from designer.nodes.settings import Settings
from designer.workflows.document import Document, Edge, Node
from designer.workflows.paths import Paths

START = "start"


@dataclass(frozen=True)
class Problem:
    message: str
    node: str | None = None
    edge: dict[str, str] | None = None
    setting: str | None = None  # a dotted path into the node's config

    def __str__(self) -> str:
        place = f"Edge {self.edge['from']} -> {self.edge['to']}" if self.edge else self.node and f"Node {self.node}"
        return ": ".join(part for part in (place, self.setting, self.message) if part)


class CheckedNode(NamedTuple):
    kind: NodeKind[Any]
    settings: Settings
    references: frozenset[str]


class Analysis:
    """A document's problems and, if it has none, all that the compiler needs."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.nodes: dict[str, CheckedNode] = {}
        self._by_id = {node.id: node for node in document.nodes}
        self._references: dict[str, frozenset[str]] = {}
        whole_edges = [
            (e.source, e.target) for e in document.edges if e.source in self._by_id and e.target in self._by_id
        ]
        self.paths = Paths(self._by_id, whole_edges)
        self.starts = [node.id for node in document.nodes if node.kind == START]
        self.problems = [problem for node in document.nodes for problem in self._check_node(node)]
        self.problems += self._check_edges()
        self.problems += self._check_paths()

    def _check_node(self, node: Node) -> Iterator[Problem]:
        kind = node_kinds().get(node.kind)
        if kind is None:
            yield Problem(f"Unknown kind {node.kind!r}. The kinds are: {', '.join(sorted(node_kinds()))}.", node.id)
            return
        if node.parent is not None:
            yield Problem(f"Its parent {node.parent!r} is not a node that can contain others.", node.id)
        expressions: list[Expression] = []
        settings = None
        try:
            settings = kind.settings.model_validate(node.config, context=expressions)
        except ValidationError as error:
            for path, message in field_errors(error).items():
                yield Problem(message, node.id, setting=path or None)
        self._references[node.id] = references = frozenset(id for each in expressions for id in each.references)
        if settings is not None:
            self.nodes[node.id] = CheckedNode(kind, settings, references)

    def _check_edges(self) -> Iterator[Problem]:
        seen: set[Edge] = set()
        for edge in self.document.edges:
            for message in self._edge_faults(edge, repeated=edge in seen):
                yield Problem(message, edge=edge.as_json())
            seen.add(edge)

    def _edge_faults(self, edge: Edge, repeated: bool) -> Iterator[str]:
        if repeated:
            yield "This edge is listed twice."
            return
        source, target = self._by_id.get(edge.source), self._by_id.get(edge.target)
        for id in dict.fromkeys((edge.source, edge.target)):
            if id not in self._by_id:
                yield f"There is no node {id!r}."
        if source is not None and source.kind in node_kinds():
            ports = node_kinds()[source.kind].port_names(source.config)
            if edge.port not in ports:
                known = f"Its ports are: {', '.join(ports)}." if ports else "Nothing can follow it."
                yield f"{source.id!r} has no port {edge.port!r}. {known}"
        if target is not None and target.kind in node_kinds() and node_kinds()[target.kind].inlet == "none":
            yield f"No edge can lead into {target.id!r}."

    def _check_paths(self) -> Iterator[Problem]:
        bit = self.paths.bit
        after = self.paths.downstream(bit)
        if not self.starts:
            yield Problem("The workflow needs a start node.")
        for extra in self.starts[1:]:
            yield Problem(f"A workflow has one start node, and {self.starts[0]!r} is already that.", extra)
        for id in self._by_id:
            if self.starts and id not in self.starts and not after[self.starts[0]] & bit[id]:
                yield Problem("It cannot be reached from the start. Connect it or delete it.", id)
            for other in sorted(self._references.get(id, ())):
                if other not in bit:
                    yield Problem(f"It refers to nodes.{other}, but no node has that id.", id)
                elif not after[other] & bit[id]:
                    yield Problem(f"It refers to nodes.{other}, which cannot have run before it.", id)
