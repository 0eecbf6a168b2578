"""A run inside another run, stored in a section of its parent's ledger."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from runtime.checkpoints.ledger import Ledger, Section, Stored, entries_under
from runtime.events import WorkflowEvent
from runtime.lifecycle import Call
from runtime.run import Run
from runtime.runnable import Runnable

_OUTBOX, _INPUT = "outbox:", "input"
_FOR_PARENT = frozenset({"output", "intermediate", "request_info", "request_withdrawn"})


class Child:
    """The child's host. What the parent must hear is kept in an outbox, which survives a crash as the run does."""

    def __init__(self, run: Run, ledger: Section, parent: Run) -> None:
        self.run = run
        self.ledger: Ledger = ledger
        self._parent = parent
        stored = {int(number): entry for number, entry in entries_under(ledger.entries, _OUTBOX)}
        self._outbox = [Stored(json=stored[number]["value"]) for number in sorted(stored)]
        self._last_input = ledger.entries.get(_INPUT, {}).get("value")

    @classmethod
    async def open(cls, workflow: Runnable, ledger: Section, parent: Run, id_prefix: str) -> Self:
        if ledger.tenant is None:
            ledger.tenant = cls(await workflow._open(ledger), ledger, parent)
        child: Self = ledger.tenant
        run = child.run
        run.host, run.call, run.id_prefix = child, Call.unobserved(parent.call.streaming), id_prefix
        run.services, run.agent_options = parent.services, parent.agent_options
        return child

    def take(self, input_id: int, give: Callable[[Run], None]) -> None:
        """Give the child an input, unless an earlier attempt already has."""
        if self._last_input == input_id:
            return
        # The outputs of a failed input that was given up must not pass for this one's.
        left = [item for item in self.outbox() if item[0].startswith("request_")]
        self.empty_outbox()
        for item in left:
            self._post([], item)
        give(self.run)
        self._last_input = input_id
        self.ledger.put(_INPUT, Stored(input_id))

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        for event in events:
            if event.type in _FOR_PARENT:
                data = event.request_id if event.type == "request_info" else event.data
                self._post(self.run.rank(event), [event.type, data])

    def _post(self, rank: list[int], item: list[Any]) -> None:
        self._outbox.append(Stored([rank, *item]))
        self.ledger.put(f"{_OUTBOX}{len(self._outbox) - 1}", self._outbox[-1])

    async def commit(self) -> None:
        await self._parent.commit()

    async def barrier(self) -> Mapping[str, Any] | None:
        await self._parent.commit()
        return None

    def outbox(self) -> list[list[Any]]:
        """Each event's type, with its data or, for a request, its id. No timing changes their order."""
        items = [item.get(self.ledger.codec) for item in self._outbox]
        return [item[1:] for item in sorted(items, key=lambda item: item[0])]

    def empty_outbox(self) -> None:
        for number in range(len(self._outbox)):
            self.ledger.drop(f"{_OUTBOX}{number}")
        self._outbox = []
