"""Messages held at fan-ins and joins, and the rules that release them."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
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


class _Positions:
    """Distinct executor ids, read only as far as needed: one of thousands is enough to keep a join waiting."""

    def __init__(self, ids: Iterator[str]) -> None:
        self._read: set[str] = set()
        self._unread = ids

    def __iter__(self) -> Iterator[str]:
        yield from self._read
        for id in self._unread:
            if id not in self._read:
                self._read.add(id)
                yield id


class Joins:
    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        # Only groups and sources that hold something appear here.
        self.waiting: dict[FanInEdgeGroup, dict[str, deque[Held]]] = {}
        self._filled: dict[JoinEdgeGroup, int] = {}  # the bits of the inlets that hold something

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
            if isinstance(group, JoinEdgeGroup):
                self._filled[group] = self._filled.get(group, 0) | group.inlets[source]
        return held

    def release(self, active: Iterable[str]) -> list[Firing]:
        """Fire what is ready. `active` has the executors with a pending message or an open request."""
        # A held message and the delivery that it becomes stand at the same executor, so no
        # firing changes another join's verdict, and the order of this loop decides nothing.
        positions = _Positions(chain(active, [group.target_id for group in self.waiting]))
        firings: list[Firing] = []
        for group in sorted(self.waiting, key=FanInEdgeGroup.sort_key):
            queues = self.waiting[group]
            if isinstance(group, JoinEdgeGroup):
                while queues and not self._expects_more(group, positions):
                    firings.append((group, self._take(group, one_each=True)))
            elif len(queues) == len(group.source_executor_ids):
                firings.append((group, self._take(group, one_each=False)))
        return firings

    def _expects_more(self, join: JoinEdgeGroup, positions: _Positions) -> bool:
        """BPMN's inclusive join: wait for whatever can reach an empty inlet but no filled one."""
        if len(self.waiting[join]) == len(join.source_executor_ids):
            return False
        reached = (self._graph.inlets_reached(join).get(id) for id in positions if id != join.target_id)
        return any(inlets and not inlets & self._filled[join] for inlets in reached)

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
        if isinstance(group, JoinEdgeGroup):
            self._filled[group] = sum(group.inlets[source] for source in queues)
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
