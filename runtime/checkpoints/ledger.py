"""A run's durable state as named JSON entries, and what has changed in them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, Protocol, Self
from urllib.parse import quote

from runtime.checkpoints.codec import Codec, Json
from runtime.copying import snapshot

Entries = dict[str, Json]
# Entries that were added or replaced; None marks one that was removed.
Changes = dict[str, Json | None]


class Recordable(Protocol):
    def to_entry(self, codec: Codec) -> Json:
        """The entry's JSON, never None. It must not reflect changes made since it was put."""


_UNSET: Any = object()


class Stored:
    """A recorded value: a private copy of it or, after a restore, its JSON, decoded only when needed."""

    __slots__ = ("_json", "_value")

    def __init__(self, value: Any = _UNSET, json: Json = _UNSET) -> None:
        self._value = value
        self._json = json

    @classmethod
    def of(cls, value: Any) -> Self:
        return cls(snapshot(value))

    @classmethod
    def field(cls, entry: Mapping[str, Json], name: str) -> Self | None:
        return cls(json=entry[name]) if name in entry else None

    def get(self, codec: Codec) -> Any:
        """A new copy of the value."""
        return codec.decode(self._json) if self._value is _UNSET else snapshot(self._value)

    def json(self, codec: Codec) -> Json:
        return self._json if self._value is _UNSET else codec.encode(self._value)

    def to_entry(self, codec: Codec) -> Json:
        return {"value": self.json(codec)}


class Ledger:
    """Encodes only when asked, so an entry that comes and goes between two commits costs nothing."""

    __slots__ = ("_pending", "_sections", "_unopened", "codec", "entries")

    def __init__(self, entries: Mapping[str, Json] | None = None) -> None:
        self.entries: Entries = dict(entries) if entries else {}  # as of the last `take`
        self._pending: dict[str, Recordable | None] = {}
        self._sections: dict[str, Section] = {}
        self._unopened: dict[str, Entries] | None = None
        self.codec = _PLAIN  # the workflow that runs on this ledger puts its own here

    def put(self, key: str, item: Recordable) -> None:
        self._pending[key] = item

    def drop(self, key: str) -> None:
        if key in self.entries:
            self._pending[key] = None
        else:
            self._pending.pop(key, None)

    def peek(self, key: str) -> Json | None:
        """An entry as the next `take` will leave it."""
        if key not in self._pending:
            return self.entries.get(key)
        item = self._pending[key]
        return None if item is None else item.to_entry(self.codec)

    def peek_under(self, prefix: str) -> Entries:
        keys = [key for key in chain(self.entries, self._pending) if key.startswith(prefix)]
        return {key[len(prefix) :]: entry for key in keys if (entry := self.peek(key)) is not None}

    def section(self, name: str) -> "Section":
        name = quote(name, safe=":")  # so that no section lies inside another by its name
        if self._unopened is None:  # sorted in one pass, since a run may open thousands
            self._unopened = {}
            for key, entry in self.entries.items():
                outer, slash, inner = key.partition("/")
                if slash:
                    self._unopened.setdefault(outer, {})[inner] = entry
        if name not in self._sections:
            self._sections[name] = Section(self, name, self._unopened.pop(name, {}))
        return self._sections[name]

    def hand_to_run(self, codec: Codec) -> None:
        """A run begins from `entries`, and must not meet the live sections of an earlier one."""
        self.codec, self._sections, self._unopened = codec, {}, None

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


class _WithCodec(NamedTuple):
    item: Recordable
    codec: Codec

    def to_entry(self, codec: Codec) -> Json:
        return self.item.to_entry(self.codec)


class Section(Ledger):
    """The entries of a ledger under one name. `entries` has those that were stored when it was opened."""

    __slots__ = ("_keys", "_name", "_parent", "_prefix", "tenant")

    def __init__(self, parent: Ledger, name: str, entries: Entries) -> None:
        super().__init__(entries)
        self._prefix = name + "/"
        self.codec = parent.codec
        self._parent, self._name = parent, name
        self._keys = set(self.entries)
        self.tenant: Any = None  # the live object that these entries describe

    def put(self, key: str, item: Recordable) -> None:
        self._keys.add(key)
        self._parent.put(self._prefix + key, _WithCodec(item, self.codec))

    def drop(self, key: str) -> None:
        self._keys.discard(key)
        self._parent.drop(self._prefix + key)

    def discard(self) -> None:
        for key in list(self._keys):
            self.drop(key)
        del self._parent._sections[self._name]


_PLAIN = Codec()


def entries_under(entries: Entries, prefix: str) -> Iterator[tuple[str, Json]]:
    return ((key[len(prefix) :], entry) for key, entry in entries.items() if key.startswith(prefix))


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
