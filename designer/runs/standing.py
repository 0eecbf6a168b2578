"""Where a stopped run stands in its graph, read from its checkpoint."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal, NamedTuple

from designer.common import jsontext
from designer.nodes.messages import Message
from designer.runs.models import ChildGroup
from runtime import Ledger, fold_changes

# What the workflow inside an agent or a Python node has stored before its first call has finished.
_INNER_BEGINNINGS = ("message", "progress", "step")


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


def _origins(*messages: Message) -> tuple[Origin, ...]:
    return tuple(Origin(each.node, each.port, frozenset(each.ancestry)) for each in messages)


class Standing:
    def __init__(self, checkpoints: Iterable[str], visits_with_children: Container[int]) -> None:
        self._entries = fold_changes(map(jsontext.load, checkpoints))
        self._decode = Ledger().codec.decode
        self._waits: set[str] = set()
        self._repeatable_visits: set[int] = set()
        # Entries that hold no work, only settings as they were evaluated; a new version must not inherit those.
        self.false_starts: list[str] = []
        self.places = tuple(dict.fromkeys(self._read(visits_with_children)))

    def takes_up(self, group: ChildGroup) -> bool:
        """Whether a retry goes on with its failed children. An agent that was told of a failure does not."""
        return group.visit in self._repeatable_visits or str(group.wait_id) in self._waits

    def _read(self, visits_with_children: Container[int]) -> Iterator[Place]:
        inner = self._inner_keys()
        for key, entry in self._entries.items():
            kind, _, name = key.partition(":")
            if kind == "held":
                yield Place("held", entry["target"], _origins(self._decode(entry["data"])))
            elif kind == "invocation" and "sent" in entry:
                yield Place("done", entry["executor"], _origins(*(self._decode(data) for data, _ in entry["sent"])))
            elif kind == "request" or (kind == "invocation" and "answers" in entry):
                wait_id, paused = (
                    self._decode(entry["answers"]) if "answers" in entry else (name, self._decode(entry["data"]))
                )
                progress = paused.progress
                self._waits.add(wait_id)
                if progress.memo is None:
                    self._repeatable_visits.add(progress.visit)
                has_begun = self._has_inner_work(inner.get(progress.visit, []))
                has_begun |= progress.memo is not None or progress.visit in visits_with_children
                yield Place("waiting", entry["executor"], _origins(progress.message), has_begun)
            elif kind == "invocation":
                data = self._decode(entry["data"])
                messages = _origins(*data) if isinstance(data, list) else _origins(data)
                yield Place("due", entry["executor"], messages, self._has_inner_work(inner.get(int(name), [])))

    def _inner_keys(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for key in self._entries:
            if key.startswith("inner:"):
                found.setdefault(int(key.removeprefix("inner:").partition("/")[0]), []).append(key)
        return found

    def _has_inner_work(self, keys: list[str]) -> bool:
        names = (key.partition("/")[2].partition(":")[0] for key in keys if "/" in key)
        if any(name not in _INNER_BEGINNINGS for name in names):
            return True
        self.false_starts += keys
        return False
