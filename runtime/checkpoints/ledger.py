"""A run's durable state as named JSON entries, and what has changed in them."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from runtime.checkpoints.codec import Codec, Json

Entries = dict[str, Json]
# Entries that were added or replaced; None marks one that was removed.
Changes = dict[str, Json | None]


class Recordable(Protocol):
    def to_entry(self, codec: Codec) -> Json:
        """The entry's JSON, never None. It must not reflect changes made since it was put."""


class Value:
    """An entry that is just a value. The ledger must be the only one to hold it."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def to_entry(self, codec: Codec) -> Json:
        return {"value": codec.encode(self.value)}


class Ledger:
    """Encodes only when asked, so an entry that comes and goes between two commits costs nothing."""

    __slots__ = ("_pending", "codec", "entries")

    def __init__(self, entries: Mapping[str, Json] | None = None) -> None:
        self.entries: Entries = dict(entries) if entries else {}  # as of the last `take`
        self._pending: dict[str, Recordable | None] = {}
        self.codec = _PLAIN  # the workflow that runs on this ledger puts its own here

    def put(self, key: str, item: Recordable) -> None:
        self._pending[key] = item

    def drop(self, key: str) -> None:
        if key in self.entries:
            self._pending[key] = None
        else:
            self._pending.pop(key, None)

    @property
    def changed(self) -> bool:
        return bool(self._pending)

    def take(self) -> Changes:
        """What changed since the last call. `entries` then includes it."""
        codec = self.codec
        changes = {key: None if item is None else item.to_entry(codec) for key, item in self._pending.items()}
        self._pending.clear()
        _apply(self.entries, changes)
        return changes


_PLAIN = Codec()


def _apply(entries: Entries, changes: Changes) -> None:
    for key, entry in changes.items():
        if entry is None:
            entries.pop(key, None)
        else:
            entries[key] = entry


def fold_changes(history: Iterable[Changes]) -> Entries:
    """The entries after a snapshot and the changes that followed it."""
    entries: Entries = {}
    for changes in history:
        _apply(entries, changes)
    return entries


def snapshot_is_due(snapshot_weight: int, changes_weight: int) -> bool:
    """Once changes outweigh the last snapshot, a new one keeps both writing and reading linear."""
    return changes_weight > snapshot_weight
