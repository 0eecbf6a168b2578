"""Read where a stored run stands, without its workflow and without running it."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from runtime.checkpoints.ledger import Ledger, entries_under
from runtime.checkpoints.record import INVOCATION, REQUEST, request_event
from runtime.checkpoints.storage_host import PROGRESS
from runtime.events import WorkflowEvent
from runtime.functional.run import MESSAGE
from runtime.functional.versions import STEP
from runtime.graph.joins import HELD
from runtime.run import Request


class Position(NamedTuple):
    """Something that an executor of a graph has in hand. `state` says what `data` is.

    due: its input. held: a message at its join. done: the list of what it sent, which has yet to cross
    the barrier. asking: the data of its request, which is open or whose answer it has yet to handle.
    """

    state: Literal["due", "held", "done", "asking"]
    executor_id: str
    data: Any
    invocation_id: int | None = None
    request_id: str | None = None


def positions(ledger: Ledger) -> Iterator[Position]:
    """As of the ledger's last `take`."""
    entries, decode = ledger.entries, ledger.codec.decode
    for number, entry in entries_under(entries, INVOCATION):
        executor = entry["executor"]
        if "sent" in entry:
            yield Position("done", executor, [decode(data) for data, _ in entry["sent"]], int(number))
        elif "answers" in entry:
            request_id, asked = decode(entry["answers"])
            yield Position("asking", executor, asked, int(number), request_id)
        else:
            yield Position("due", executor, decode(entry["data"]), int(number))
    for request_id, entry in entries_under(entries, REQUEST):
        yield Position("asking", entry["executor"], decode(entry["data"]), entry.get("invocation"), request_id)
    for _, entry in entries_under(entries, HELD):
        yield Position("held", entry["target"], decode(entry["data"]))


def open_requests(ledger: Ledger) -> dict[str, WorkflowEvent]:
    """By id. After a restart no event announces them."""
    return {id: request_event(id, entry, ledger.codec) for id, entry in ledger.peek_under(REQUEST).items()}


def checked_response(request: WorkflowEvent, response: Any) -> Any:
    """`response` as the run would accept it. Raises `ValueError` if it would not."""
    return Request(request).coerced(response)


def holds_work(entry_names: Iterable[str]) -> bool:
    """False only if a ledger with these entries has no more than a function's input, so nothing is lost with it."""
    return any(name not in (MESSAGE, PROGRESS) and not name.startswith(STEP) for name in entry_names)
