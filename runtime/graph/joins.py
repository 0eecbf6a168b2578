"""Messages held at fan-ins and joins, and the rules that release them."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger
from runtime.graph.edges import FanInEdgeGroup, JoinEdgeGroup
from runtime.graph.graph import Graph

HELD = "held:"


class Held(NamedTuple):
    key: str
    source: str
    target: str
    data: Any
    seen: Any

    def to_entry(self, codec: Codec) -> Json:
        return {"source": self.source, "target": self.target, "data": codec.encode(self.seen)}


Firing = tuple[FanInEdgeGroup, list[Held]]


class Joins:
    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        # Only groups and sources that hold something appear here.
        self.waiting: dict[FanInEdgeGroup, dict[str, deque[Held]]] = {}

    def hold(self, group: FanInEdgeGroup, number: int, source: str, data: Any, seen: Any) -> None:
        held = self.keep(group, number, source, data, seen)
        self._ledger.put(held.key, held)

    def keep(self, group: FanInEdgeGroup, number: int, source: str, data: Any, seen: Any) -> Held:
        """Queue a message that the ledger has already."""
        held = Held(f"{HELD}{number}", source, group.target_id, data, seen)
        queues = self.waiting.setdefault(group, {})
        if source in queues:
            queues[source].append(held)
        else:
            queues[source] = deque((held,))
        return held

    def release(self, active: set[str]) -> list[Firing]:
        """Fire what is ready. `active` has the executors with a pending message or an open request."""
        # A held message and the delivery that it becomes stand at the same executor, so no
        # firing changes another join's verdict, and the order of this loop decides nothing.
        positions = active | {group.target_id for group in self.waiting}
        firings: list[Firing] = []
        for group in sorted(self.waiting, key=FanInEdgeGroup.sort_key):
            queues = self.waiting[group]
            if isinstance(group, JoinEdgeGroup):
                while queues and not self._expects_more(group, positions):
                    firings.append((group, self._take(group, one_each=True)))
            elif len(queues) == len(group.source_executor_ids):
                firings.append((group, self._take(group, one_each=False)))
        return firings

    def _expects_more(self, join: FanInEdgeGroup, positions: set[str]) -> bool:
        """BPMN's inclusive join: wait for whatever can reach an empty inlet but no filled one."""
        queues, sources = self.waiting[join], join.source_executor_ids
        if len(queues) == len(sources) or positions == {join.target_id}:
            return False
        filled = sum(1 << bit for bit, source in enumerate(sources) if source in queues)
        reached = self._graph.inlets_reached(join)
        return any((inlets := reached.get(id)) and not inlets & filled for id in positions)

    def _take(self, group: FanInEdgeGroup, one_each: bool) -> list[Held]:
        queues = self.waiting[group]
        taken: list[Held] = []
        for source in group.source_executor_ids:
            queue = queues.get(source)
            if queue is None:
                continue
            if one_each and len(queue) > 1:
                taken.append(queue.popleft())
            else:
                taken.extend(queues.pop(source))
        if not queues:
            del self.waiting[group]
        for held in taken:
            self._ledger.drop(held.key)
        return taken

    def missing(self, group: FanInEdgeGroup) -> list[str]:
        return [source for source in group.source_executor_ids if source not in self.waiting[group]]

    def discard(self, groups: Iterable[FanInEdgeGroup]) -> None:
        for group in list(groups):
            self._take(group, one_each=False)
