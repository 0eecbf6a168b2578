"""Whether a run that stands somewhere in one version can go on in another."""

from collections.abc import Iterator, Sequence
from typing import Any

from designer.nodes.attempts import AttemptSettings
from designer.nodes.registry import node_kinds
from designer.runs.standing import Origin, Place
from designer.workflows.document import Node
from designer.workflows.validation import Analysis, Problem


def _ports(node: Node) -> list[str]:
    kind = node_kinds().get(node.kind)
    return kind.port_names(node.config) if kind else []


def _is_join(node: Node | None) -> bool:
    kind = node_kinds().get(node.kind) if node else None
    return kind is not None and kind.inlet == "join"


def _work_settings(node: Node) -> dict[str, Any]:
    return {name: value for name, value in node.config.items() if name not in AttemptSettings.model_fields}


def _referred_to_after(analysis: Analysis) -> dict[str, int]:
    bit = analysis.paths.bit
    return analysis.paths.downstream({id: sum(bit.get(other, 0) for other in analysis.needs[id].nodes) for id in bit})


class Fit:
    """`old` may have problems, such as a kind that has since been removed; `new` has none."""

    def __init__(self, old: Analysis, new: Analysis) -> None:
        self._old, self._new = old, new
        self._old_edges, self._new_edges = (
            {(edge.source, edge.port, edge.target) for edge in analysis.document.edges} for analysis in (old, new)
        )
        self._kept_after = _referred_to_after(old)
        self._wanted_after = _referred_to_after(new)
        self._after = new.paths.downstream(new.paths.bit)
        self._leaving: dict[str, list[tuple[str, str]]] = {id: [] for id in new.by_id}
        for edge in new.document.edges:
            self._leaving[edge.source].append((edge.port, edge.target))

    def obstacles(self, places: Sequence[Place], scope: str | None) -> list[Problem]:
        """`scope` is the For each whose item the run is, if it is one."""
        found = [problem for place in places for problem in self._check_place(place, scope)]
        if not found:  # what follows takes it that the places exist
            deliveries = [pair for place in places for pair in self._deliveries(place)]
            found += (problem for origin, target in deliveries for problem in self._check_references(origin, target))
            found += self._check_joins(places, {target for _, target in deliveries}, scope)
        return list(dict.fromkeys(found))

    def _check_place(self, place: Place, scope: str | None) -> Iterator[Problem]:
        id = place.node
        old, new = self._old.by_id[id], self._new.by_id.get(id)
        if new is None:
            yield Problem("The run stopped at this node, which has been removed or given another id.", id)
            return
        if new.parent != old.parent:
            yield Problem("The run stopped at this node, which has moved into or out of a For each.", id)
        is_fresh = place.state == "due" and not place.has_begun and id != scope
        if new.kind != old.kind and not (is_fresh and _is_join(old) == _is_join(new)):
            yield Problem(f"The run stopped at this node, whose kind has changed from {old.kind} to {new.kind}.", id)
            return
        if place.has_begun and _work_settings(old) != _work_settings(new):
            before, after = _work_settings(old), _work_settings(new)
            names = ", ".join(sorted(name for name in before | after if before.get(name) != after.get(name)))
            yield Problem(f"It has done part of its work under settings that have since changed: {names}.", id)
        if place.state in ("waiting", "done"):
            ports = _ports(old) if place.state == "waiting" else [origin.port for origin in place.messages]
            for port in ports:
                if port not in _ports(new):
                    yield Problem(f"It may still send by the port {port!r}, which it no longer has.", id)
        if place.state == "done":
            return
        for origin in place.messages:
            if origin.node and (origin.node, origin.port, id) not in self._new_edges:
                yield Problem(f"Its input came from {origin.node!r} by {origin.port!r}, and that edge is gone.", id)

    def _deliveries(self, place: Place) -> list[tuple[Origin, str]]:
        if place.state != "done":
            return [(origin, place.node) for origin in place.messages]
        leaving = self._leaving[place.node]
        return [(origin, target) for origin in place.messages for port, target in leaving if port == origin.port]

    def _check_references(self, origin: Origin, target: str) -> Iterator[Problem]:
        """A message carries only the outputs that its own version referred to further on."""
        if not origin.node:
            return
        bit, old_bit = self._new.paths.bit, self._old.paths.bit
        for id, mask in bit.items():
            is_behind = id == origin.node or self._after[id] & bit[origin.node]
            # One that would have been kept, and is not there, is on a branch that this message did not take.
            is_known = id in origin.ancestry or self._kept_after[origin.node] & old_bit.get(id, 0)
            if is_known or not is_behind or not self._wanted_after[origin.node] & mask:
                continue
            why = "which the run did not keep" if id in old_bit else "which is new and lies behind the run"
            for reader in self._new.paths.reached_before(target, id):
                if id in self._new.needs[reader].nodes and reader != id:
                    yield Problem(f"It now refers to nodes.{id}, {why}.", reader)

    def _check_joins(self, places: Sequence[Place], targets: set[str], scope: str | None) -> Iterator[Problem]:
        """A join fires without a branch that nothing can reach, so a new one that lies behind would go missing."""
        bit, ahead = self._new.paths.bit, 0
        for id in targets:
            ahead |= bit[id] | self._after[id]
        sending = {place.node for place in places if place.state == "done"}
        for edge in self._new.document.edges:
            source, join = edge.source, self._new.by_id[edge.target]
            if not _is_join(join) or join.parent != scope or not ahead & bit[join.id]:
                continue
            was_joined = _is_join(self._old.by_id.get(join.id)) and (source, edge.port, join.id) in self._old_edges
            if not (was_joined or ahead & bit[source] or source in sending):
                yield Problem(f"It now joins {source!r}, which the run has passed or cannot reach.", join.id)
