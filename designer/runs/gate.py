"""Bounds a worker's runs, and lets one have the worker to itself, to learn whether it is the one that kills workers."""

import threading


class Place:
    def __init__(self, gate: "Gate") -> None:
        self._gate = gate

    def let_others_in(self) -> None:
        gate = self._gate
        if gate.reserved_by is self:
            with gate.changed:
                gate.reserved_by = None
                gate.changed.notify_all()

    def leave(self) -> None:
        self.let_others_in()
        with self._gate.changed:
            self._gate.inside -= 1
            self._gate.changed.notify_all()


class Gate:
    def __init__(self, capacity: int) -> None:
        self.inside = 0
        self.reserved_by: Place | None = None
        self.changed = threading.Condition()
        self._capacity = capacity

    def enter(self, *, alone: bool) -> Place:
        """Blocks until there is room."""
        place = Place(self)
        with self.changed:
            self.changed.wait_for(lambda: self.reserved_by is None and self.inside < self._capacity)
            if alone:
                self.reserved_by = place
                self.changed.wait_for(lambda: not self.inside)
            self.inside += 1
        return place
