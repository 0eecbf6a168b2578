"""Where a stopped run stands in its graph, read from its checkpoint."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal, NamedTuple

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes.messages import Message
from designer.nodes.pauses import Paused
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
        self.waiting_visits: set[int] = set()
        # Entries that hold no work, only settings as they were evaluated; a new version must not inherit those.
        self.false_starts: list[str] = []
        self.places = tuple(dict.fromkeys(self._read(visits_with_children)))

    def _read(self, visits_with_children: Container[int]) -> Iterator[Place]:
        inner = self._inner_keys()
        for key, entry in self._entries.items():
            kind, _, number = key.partition(":")
            if kind == "held":
                yield Place("held", entry["target"], _origins(self._decode(entry["data"])))
            elif kind == "invocation" and "sent" in entry:
                yield Place("done", entry["executor"], _origins(*(self._decode(data) for data, _ in entry["sent"])))
            elif kind == "request" or (kind == "invocation" and "answers" in entry):
                progress = self._pause(entry).progress
                self.waiting_visits.add(progress.visit)
                has_begun = self._has_inner_work(inner.get(progress.visit, []))
                has_begun |= progress.memo is not None or progress.visit in visits_with_children
                yield Place("waiting", entry["executor"], _origins(progress.message), has_begun)
            elif kind == "invocation":
                data = self._decode(entry["data"])
                messages = _origins(*data) if isinstance(data, list) else _origins(data)
                yield Place("due", entry["executor"], messages, self._has_inner_work(inner.get(int(number), [])))

    def _pause(self, entry: Json) -> Paused:
        paused: Paused = self._decode(entry["answers"])[1] if "answers" in entry else self._decode(entry["data"])
        return paused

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
