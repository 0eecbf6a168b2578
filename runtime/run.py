"""What a run of either kind of workflow has: a ledger, a host, observers and open requests."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, entries_under
from runtime.checkpoints.record import REQUEST, request_entry, request_event
from runtime.coercion import coerce
from runtime.copying import snapshot
from runtime.errors import WorkflowCheckpointException
from runtime.events import FRAMEWORK, WorkflowEvent, WorkflowRunState
from runtime.host import Host
from runtime.lifecycle import Call
from runtime.replay.scope import current


class Request(NamedTuple):
    """An unanswered question."""

    event: WorkflowEvent
    invocation: int | None = None  # the graph invocation that is suspended until the answer comes

    def to_entry(self, codec: Codec) -> Json:
        entry = request_entry(self.event, codec)
        return entry if self.invocation is None else {**entry, "invocation": self.invocation}

    def as_event(self) -> WorkflowEvent:
        """A copy, so that a caller who edits the event does not edit the question."""
        asked = self.event
        data = snapshot(asked.data)
        return WorkflowEvent.request_info(asked.request_id, asked.source_executor_id, data, asked.response_type)

    def coerced(self, response: Any) -> Any:
        try:
            return coerce(response, self.event.response_type)
        except ValueError as error:
            raise ValueError(f"The response to request '{self.event.request_id}' is wrong. {error}") from error


def stored_requests(ledger: Ledger, prefix: str) -> dict[str, Request]:
    return {
        id: Request(request_event(id, entry, ledger.codec), entry.get("invocation"))
        for id, entry in entries_under(ledger.entries, prefix)
    }


class Run(ABC):
    call: Call

    def __init__(self, ledger: Ledger, codec: Codec) -> None:
        self.ledger = ledger
        ledger.hand_to_run(codec)
        self.host: Host | None = None
        self.services: Any = None
        self.agent_options: dict[str, Any] = {}
        self.id_prefix = ""
        self.requests = stored_requests(ledger, REQUEST)

    @abstractmethod
    def start(self, message: Any) -> None: ...

    @abstractmethod
    def answer(self, responses: Mapping[str, Any]) -> None:
        """Accept all of these answers or, if one is wrong, none."""

    @abstractmethod
    def withdraw(self, request_ids: Iterable[str]) -> None: ...

    @abstractmethod
    async def _advance(self) -> None: ...

    def rank(self, event: WorkflowEvent) -> list[int]:
        """A sort key for an event that has just happened, the same whichever concurrent executor was first."""
        return []

    async def until_idle(self) -> WorkflowRunState:
        token = current.set(None)  # a run inside another keeps its own records
        try:
            await self._advance()
        except WorkflowCheckpointException:
            raise
        except Exception:
            await self.commit()  # keeps what did finish
            raise
        finally:
            current.reset(token)
        return WorkflowRunState.IDLE_WITH_PENDING_REQUESTS if self.requests else WorkflowRunState.IDLE

    # The host is called from outside any scope: the tasks that it starts are not the run's to cancel.
    async def commit(self) -> None:
        if self.host is not None:
            token = current.set(None)
            try:
                await self.host.commit()
            finally:
                current.reset(token)

    def announce(self, event: WorkflowEvent) -> None:
        """Tell the caller and the host."""
        self.call.emit(event)
        if self.host is not None:
            token = current.set(None)
            self.host.record((event,))
            current.reset(token)

    def show(self, event: WorkflowEvent) -> None:
        """Tell the caller only."""
        self.call.emit(event)
        if event.type == "request_info":
            self.call.note_request()

    def show_requests(self) -> None:
        for request in self.requests.values():
            self.show(request.as_event())

    def pending(self, request_id: str) -> Request:
        if request_id not in self.requests:
            waiting = ", ".join(self.requests) or "none"
            raise ValueError(f"No pending request has the id '{request_id}'. Pending: {waiting}.")
        return self.requests[request_id]

    def reserve(self, request: Request) -> None:
        request_id = request.event.request_id
        if request_id in self.requests:
            raise ValueError(f"The request id '{request_id}' is already waiting for an answer.")
        self.requests[request_id] = request

    def open_request(self, event: WorkflowEvent, invocation: int | None = None) -> None:
        request = Request(event, invocation)
        self.reserve(request)
        self.ledger.put(REQUEST + event.request_id, request)
        self.announce(request.as_event())
        self.call.note_request()

    def close_request(self, request_id: str) -> Request:
        self.ledger.drop(REQUEST + request_id)
        return self.requests.pop(request_id)

    def withdraw_request(self, request_id: str) -> None:
        """The run itself no longer wants the answer."""
        asker = self.close_request(request_id).event.source_executor_id
        self.announce(WorkflowEvent("request_withdrawn", request_id, asker, FRAMEWORK))
