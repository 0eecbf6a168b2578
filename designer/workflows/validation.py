"""Find everything that keeps a document from running."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from designer.nodes.kind import ITEM_PORT, NodeKind
from designer.nodes.reading import read_settings
from designer.nodes.registry import node_kinds
from designer.nodes.settings import Needs, Settings
from designer.workflows.document import Document, Edge, Node
from designer.workflows.paths import Paths
from designer.workflows.rework import overtaken_branches

START = "start"
_MOST_TOLD = 5


@dataclass(frozen=True)
class Problem:
    message: str
    node: str | None = None
    edge: dict[str, str] | None = None
    setting: str | None = None  # a dotted path into the node's config

    def __str__(self) -> str:
        place = f"Edge {self.edge['from']} -> {self.edge['to']}" if self.edge else self.node and f"Node {self.node}"
        return ": ".join(part for part in (place, self.setting, self.message) if part)


def summary_of(problems: list[Problem]) -> str:
    more = f" And {len(problems) - _MOST_TOLD} more." if len(problems) > _MOST_TOLD else ""
    return " ".join(map(str, problems[:_MOST_TOLD])) + more


class CheckedNode(NamedTuple):
    kind: NodeKind[Any]
    settings: Settings
    needs: Needs


class Analysis:
    """A document's own problems and, if it has none, all that the compiler needs. It reads no database."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.by_id = by_id = {node.id: node for node in document.nodes}
        self.nodes: dict[str, CheckedNode] = {}
        self.needs = {id: Needs() for id in by_id}
        edges = [edge for edge in document.edges if edge.source in by_id and edge.target in by_id]
        self.paths = Paths(by_id, [(edge.source, edge.target) for edge in edges])
        after = self.paths.downstream(self.paths.bit)
        self.starts = [node.id for node in document.nodes if node.kind == START]
        self.problems = [problem for node in document.nodes for problem in self._check_node(node)]
        self.problems += self._check_edges()
        self.problems += self._check_paths(after)
        self.problems += self._check_compared_ports()
        self.problems += self._check_joins(edges, after)

    def ports_of(self, id: str) -> list[str] | None:
        """None for a node or a kind that does not exist."""
        kind = self._kind(id)
        return kind.port_names(self.by_id[id].config) if kind else None

    def ports_compared_by(self, id: str) -> set[tuple[str, str]]:
        """Pairs of another node's id and a name that this node compares its port with."""
        compared = self.needs[id].ports
        return {
            (other, name) for other, path, name in compared if (kind := self._kind(other)) and path in kind.ports.paths
        }

    def _kind(self, id: str | None) -> NodeKind[Any] | None:
        return node_kinds().get(self.by_id[id].kind) if id in self.by_id else None

    def _shape(self, id: str | None) -> str | None:
        kind = self._kind(id)
        return kind.shape if kind else None

    def _check_node(self, node: Node) -> Iterator[Problem]:
        kind = node_kinds().get(node.kind)
        if kind is None:
            yield Problem(f"Unknown kind {node.kind!r}. The kinds are: {', '.join(sorted(node_kinds()))}.", node.id)
            return
        settings, needs, faults = read_settings(kind.settings, node.config)
        self.needs[node.id] = needs
        if settings is not None:
            self.nodes[node.id] = CheckedNode(kind, settings, needs)
        for path, message in faults.items():
            yield Problem(message, node.id, setting=path or None)
        if node.pin is not None and node.pin.port not in kind.port_names(node.config):
            yield Problem(f"Its pinned output is for the port {node.pin.port!r}, which it does not have.", node.id)
        if node.parent is None:
            return
        if self._shape(node.parent) != "container" or node.parent == node.id:
            yield Problem(f"Its parent {node.parent!r} is not a node that can contain it.", node.id)
        elif node.kind == START:
            yield Problem("The start cannot be inside another node.", node.id)
        elif needs.variables:
            yield Problem(f"Items run apart, so variables can be read but not changed inside {node.parent!r}.", node.id)

    def _check_edges(self) -> Iterator[Problem]:
        seen: set[Edge] = set()
        for edge in self.document.edges:
            for message in ["This edge is listed twice."] if edge in seen else self._edge_faults(edge):
                yield Problem(message, edge=edge.as_json())
            seen.add(edge)

    def _edge_faults(self, edge: Edge) -> Iterator[str]:
        source, target = self.by_id.get(edge.source), self.by_id.get(edge.target)
        for id in dict.fromkeys((edge.source, edge.target)):
            if id not in self.by_id:
                yield f"There is no node {id!r}."
        if (ports := self.ports_of(edge.source)) is not None and edge.port not in ports:
            known = f"Its ports are: {', '.join(ports)}." if ports else "Nothing can follow it."
            yield f"{edge.source!r} has no port {edge.port!r}. {known}"
        if (kind := self._kind(edge.target)) and kind.inlet == "none":
            yield f"No edge can lead into {edge.target!r}."
        if source is None or target is None:
            return
        if edge.port == ITEM_PORT and self._shape(source.id) == "container":
            if target.parent != source.id:
                yield f"The {ITEM_PORT} port of {source.id!r} leads only to nodes inside it."
        elif source.parent != target.parent:
            yield (
                f"An edge cannot cross the border of {source.parent or target.parent!r}. "
                f"Enter by its {ITEM_PORT} port, and end with an output node inside it."
            )

    def _check_paths(self, after: dict[str, int]) -> Iterator[Problem]:
        bit = self.paths.bit
        if not self.starts:
            yield Problem("The workflow needs a start node.")
        for extra in self.starts[1:]:
            yield Problem(f"A workflow has one start node, and {self.starts[0]!r} is already that.", extra)
        for id, needs in self.needs.items():
            if (
                self.starts
                and id not in self.starts
                and self._shape(id) != "note"
                and not after[self.starts[0]] & bit[id]
            ):
                yield Problem("It cannot be reached from the start. Connect it or delete it.", id)
            for other in sorted(needs.nodes):
                if other not in bit:
                    yield Problem(f"It refers to nodes.{other}, but no node has that id.", id)
                elif not after[other] & bit[id]:
                    yield Problem(f"It refers to nodes.{other}, which cannot have run before it.", id)

    def _check_joins(self, edges: list[Edge], after: dict[str, int]) -> Iterator[Problem]:
        joins = {id for id in self.by_id if (kind := self._kind(id)) and kind.inlet == "join"}
        for join, fork, branch in overtaken_branches(edges, joins, self.paths, after):
            yield Problem(
                f"It would not wait for one of its branches, because {branch!r} can loop back to {fork!r}, where the "
                "branches part. Lead every outcome of that branch into the join, and loop back from after it.",
                join,
            )

    def _check_compared_ports(self) -> Iterator[Problem]:
        """Such a comparison never holds, so the run would take the wrong branch without a word."""
        for id in self.needs:
            for other, port in sorted(self.ports_compared_by(id)):
                if port not in (self.ports_of(other) or ()):
                    yield Problem(f"It asks whether nodes.{other} took {port!r}, but that node has no such port.", id)
