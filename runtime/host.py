"""The seam between a run and whatever makes it durable."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from runtime.checkpoints.ledger import Ledger
from runtime.events import WorkflowEvent


class Host(Protocol):
    """Stores a run. Checkpoint storage is one host; a server's database is another.

    The engine keeps `ledger` up to date. Whenever the run is suspended at an `await`, the ledger and
    the events given to `record` agree, so a host may store both at any moment it likes.
    """

    ledger: Ledger

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        """Take events that are now final. What an invocation emits arrives when it has finished."""

    async def commit(self) -> None:
        """Return once everything recorded so far is durable."""

    async def barrier(self) -> Mapping[str, Any] | None:
        """Called between supersteps. Give the answers that have arrived, by request id."""
