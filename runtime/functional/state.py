"""A functional run's state, kept right when steps that wrote to it are bypassed."""

from typing import Any

from runtime.checkpoints.ledger import Ledger, Stored, entries_under
from runtime.checkpoints.record import STATE
from runtime.copying import clone
from runtime.replay.scope import CallScope


class FunctionalState:
    def __init__(self, ledger: Ledger, write_count: int) -> None:
        self._ledger = ledger
        self._values = {key: Stored(json=entry["value"]) for key, entry in entries_under(ledger.entries, STATE)}
        self.write_count = write_count
        # Keys that replayed code has set back, with the number of the last write that was redone since.
        self.rewound: dict[str, int] = {}

    def get(self, key: str, default: Any) -> Any:
        return self._values[key].get(self._ledger.codec) if key in self._values else default

    def set(self, key: str, value: Any, call: CallScope) -> None:
        if not isinstance(key, str) or key.startswith("_"):
            raise ValueError(f"A state key must be a string that does not begin with '_', not {key!r}.")
        self.write_count += 1
        self._store(key, self.write_count, clone(value), call)
        if call.caller is None:
            self.rewound[key] = 0
        else:
            self.rewound.pop(key, None)

    def redo(self, writes: dict[str, list[Any]], caller: CallScope) -> None:
        """Without this, `set_state("n", 0)` at the top of a function would undo a finished step's write."""
        for key, (number, value) in writes.items():
            if number > self.rewound.get(key, number):
                self.rewound[key] = number
                self._store(key, number, value, caller)

    def _store(self, key: str, number: int, value: Any, call: CallScope) -> None:
        self._values[key] = stored = Stored(value)
        self._ledger.put(STATE + key, stored)
        for enclosing in call.lineage():
            enclosing.writes = enclosing.writes or {}
            enclosing.writes[key] = [number, value]
