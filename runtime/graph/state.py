"""Shared state: writes are buffered per executor and merged at the barrier."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from runtime.copying import clone
from runtime.errors import StateConflictError
from runtime.graph.invocation import Invocation, Write

Reducer = Callable[[Any, Any], Any]

ABSENT: Any = object()

# On these containers, these reducers change neither argument, so they need no copies.
_PURE_REDUCERS = (operator.add, operator.or_)
_CONTAINERS = (list, tuple, dict, set)


class SharedState:
    def __init__(self, reducers: Mapping[str, Reducer]) -> None:
        self.values: dict[str, Any] = {}
        self._reducers = reducers
        # Each executor's view of the keys that its finished invocations wrote in this superstep.
        self._buffers: dict[str, dict[str, Any]] = {}

    @property
    def has_writes(self) -> bool:
        return bool(self._buffers)

    def read(self, executor_id: str, key: str) -> Any:
        buffer = self._buffers.get(executor_id)
        return buffer[key] if buffer and key in buffer else self.values.get(key, ABSENT)

    def after(self, current: Any, write: Write, *, is_spare: bool = False) -> Any:
        """A key's value once `write` is applied to it. `is_spare` lets a reducer change `current`."""
        if len(write) == 1:
            return ABSENT
        key, value = write
        reducer = self._reducers.get(key)
        if reducer is None:
            return value
        if current is ABSENT:
            return clone(value)  # the next write may find it spare
        if reducer in _PURE_REDUCERS and type(current) is type(value) and type(value) in _CONTAINERS:
            return reducer(current, value)
        return reducer(current if is_spare else clone(current), clone(value))

    def buffer(self, executor_id: str, view: dict[str, Any]) -> None:
        self._buffers.setdefault(executor_id, {}).update(view)

    def merged(self, invocations: Iterable[Invocation]) -> dict[str, Any]:
        """The new value, or ABSENT, of each key written in this superstep. Changes nothing."""
        if len(self._buffers) == 1:
            return next(iter(self._buffers.values()))
        merged: dict[str, Any] = {}
        writers: dict[str, str] = {}
        for invocation in invocations:
            writer = invocation.executor.id
            for write in invocation.writes or ():
                key = write[0]
                if key in self._reducers:
                    current = merged.get(key, self.values.get(key, ABSENT))
                    merged[key] = self.after(current, write, is_spare=key in merged)
                    continue
                value = self._buffers[writer][key]
                if writers.setdefault(key, writer) != writer and not _same(merged[key], value):
                    raise StateConflictError(
                        f"'{writers[key]}' and '{writer}' wrote different values to the state key '{key}' "
                        "in one superstep. Use separate keys, or give the key a reducer."
                    )
                merged[key] = value
        return merged

    def commit(self, merged: dict[str, Any]) -> None:
        for key, value in merged.items():
            if value is ABSENT:
                self.values.pop(key, None)
            else:
                self.values[key] = value
        self.discard_writes()

    def discard_writes(self) -> None:
        self._buffers = {}


def _same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and (one == other) is True


class StateView:
    """The state as one invocation sees it: what was committed, and its executor's own writes."""

    def __init__(self, state: SharedState, executor_id: str) -> None:
        self._state = state
        self._executor_id = executor_id
        self.writes: list[Write] = []
        self.written: dict[str, Any] = {}

    def _read(self, key: str) -> Any:
        return self.written[key] if key in self.written else self._state.read(self._executor_id, key)

    def write(self, write: Write) -> None:
        self.written[write[0]] = self._state.after(self._read(write[0]), write)
        self.writes.append(write)

    def get(self, key: str, default: Any = None) -> Any:
        value = self._read(key)
        return default if value is ABSENT else clone(value)

    def set(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise TypeError(f"A state key must be a string, not {type(key).__name__}.")
        self.write((key, clone(value)))

    def has(self, key: str) -> bool:
        return self._read(key) is not ABSENT

    def delete(self, key: str) -> None:
        if not self.has(key):
            raise KeyError(key)
        self.write((key,))
