"""Where a stopped run stands in its graph, read from its checkpoint."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal, NamedTuple

from designer.common import jsontext
from designer.nodes import inner
from designer.nodes.messages import Message
from designer.runs.models import ChildGroup
from runtime import Ledger, fold_changes, positions


class Origin(NamedTuple):
    """A message without its payloads."""

    node: str  # empty for the run's input
    port: str
    ancestry: frozenset[str]


class Place(NamedTuple):
    """`done`: the node has finished, and what it sent has yet to cross the barrier."""

    state: Literal["due", "waiting", "held", "done"]
    node: str
    messages: tuple[Origin, ...]
    has_begun: bool = False  # part of the node's own work is stored


def _origins(data: Message | list[Message]) -> tuple[Origin, ...]:
    messages = data if isinstance(data, list) else [data]
    return tuple(Origin(each.node, each.port, frozenset(each.ancestry)) for each in messages)


class Standing:
    def __init__(self, checkpoints: Iterable[str], visits_with_children: Container[int]) -> None:
        ledger = Ledger(fold_changes(map(jsontext.load, checkpoints)))
        self._inner = inner.stored_by_visit(ledger)
        self._waits: set[str | None] = set()
        self._repeatable_visits: set[int] = set()
        # Entries that hold no work, only settings as they were evaluated; a new version must not inherit those.
        self.false_starts: list[str] = []
        self.places = tuple(dict.fromkeys(self._read(ledger, visits_with_children)))

    def takes_up(self, group: ChildGroup) -> bool:
        """Whether a retry goes on with its failed children. An agent that was told of a failure does not."""
        return group.visit in self._repeatable_visits or str(group.wait_id) in self._waits

    def _read(self, ledger: Ledger, visits_with_children: Container[int]) -> Iterator[Place]:
        for state, node, data, invocation, wait_id in positions(ledger):
            if state != "asking":
                yield Place(state, node, _origins(data), state == "due" and self._has_inner_work(invocation or 0))
                continue
            progress = data.progress
            self._waits.add(wait_id)
            if progress.memo is None:
                self._repeatable_visits.add(progress.visit)
            has_begun = self._has_inner_work(progress.visit)
            has_begun |= progress.memo is not None or progress.visit in visits_with_children
            yield Place("waiting", node, _origins(progress.message), has_begun)

    def _has_inner_work(self, visit: int) -> bool:
        keys, holds_work = self._inner.get(visit, ([], False))
        if not holds_work:
            self.false_starts += keys
        return holds_work
