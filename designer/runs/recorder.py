"""Turn the engine's events into the next commit: stored events, outputs and new waits."""

from time import perf_counter
from typing import Any, NamedTuple
from uuid import UUID

from designer.common.jsontext import Json, storable_text
from designer.nodes.errors import MAX_ERROR_LENGTH
from designer.nodes.kind import ERROR_PORT
from designer.nodes.messages import Message, Output
from designer.nodes.pauses import Paused
from designer.nodes.payload import Payload
from designer.runs import events
from designer.runs.commits import Commit
from designer.runs.hooks import NodeFigure, TokenCount
from designer.runs.waits import NewWait
from runtime import Ledger, WorkflowEvent

_MAX_DETAILS_SHOWN = 4000
_WORKED = "worked:{}"


class _Worked(NamedTuple):
    """A visit's working time before its wait, which the ledger keeps until the visit goes on."""

    seconds: float

    def to_entry(self, codec: Any) -> Json:
        return round(self.seconds, 6)


class Recorder:
    """Each visit to a node shows as one `executor_invoked` and one `executor_completed`, even across a wait."""

    def __init__(self, stored_refs: set[str], ledger: Ledger) -> None:
        self.commit = Commit()
        self.visits: dict[str, int] = {}  # of the nodes that are running now
        self.failed_node: str | None = None
        self._entered_at: dict[str, float] = {}
        self._stored_refs = stored_refs
        self._ledger = ledger

    def enter(self, node: str, visit: int, arrived: Payload | None) -> None:
        self.visits[node] = visit
        self._entered_at[node] = perf_counter()
        if arrived is not None:
            self.commit.events.append(events.event("executor_invoked", node, self._kept(arrived), visit=visit))
        elif (worked := self._ledger.peek(key := _WORKED.format(visit))) is not None:
            self._entered_at[node] -= worked
            self._ledger.drop(key)

    def report(self, node: str, type: str, data: Json) -> None:
        self.commit.events.append(events.event(type, node, data, visit=self.visits[node]))
        if type == "usage":
            self.commit.tokens.append(
                TokenCount(node, storable_text(data["model"], 200), data["input_tokens"], data["output_tokens"])
            )

    def _measure(self, node: str, failed: bool) -> None:
        self.commit.figures.append(NodeFigure(node, perf_counter() - self._entered_at[node], failed))

    def _kept(self, payload: Payload) -> Payload:
        if payload.is_large and payload.text is not None and payload.ref not in self._stored_refs:
            self._stored_refs.add(payload.ref)
            self.commit.large_values.append(payload)
        return payload

    def record(self, event: WorkflowEvent) -> None:
        kind, node, commit = event.type, event.executor_id, self.commit
        if event.iteration is not None:
            commit.events.append(events.event(kind, superstep=event.iteration))
        elif node is None or kind == "executor_invoked":  # `enter` knows the visit, and the engine does not
            return
        elif kind == "executor_completed":
            commit.progressed = True
            self._completed(node, self.visits.pop(node), event.data)
        elif kind == "output":
            commit.output_refs.append(self._kept(event.data.payload).ref)
            commit.events.append(events.event(kind, node, event.data.payload, visit=self.visits[node]))
        elif kind == "request_info":
            self._paused(node, UUID(event.request_id), event.data)
        # A port with no edge ends its branch by design, so that warning is no news here.
        elif event.details is not None and event.details.error_type != "UndeliveredMessage":
            data = {"message": storable_text(event.details.message, MAX_ERROR_LENGTH), **(event.details.extra or {})}
            commit.events.append(events.event(kind, node, data, visit=self.visits.get(node)))
            if kind == "executor_failed":
                self.failed_node = self.failed_node or node
                self._measure(node, failed=True)

    def _completed(self, node: str, visit: int, produced: list[Message | Output] | None) -> None:
        if not produced:  # the node only began to wait
            self._ledger.put(_WORKED.format(visit), _Worked(perf_counter() - self._entered_at[node]))
        for result in produced or ():
            more = {}
            self._measure(node, failed=isinstance(result, Message) and result.port == ERROR_PORT)
            if isinstance(result, Message):
                details = result.details and self._kept(result.details)
                more["port"] = result.port
                if details is not None and details.size <= _MAX_DETAILS_SHOWN:
                    more["details"] = details.value
            payload = self._kept(result.payload)
            self.commit.events.append(events.event("executor_completed", node, payload, visit=visit, **more))

    def _paused(self, node: str, wait_id: UUID, paused: Paused) -> None:
        request, progress = paused.request, paused.progress
        assert request is not None
        self.commit.new_waits.append(NewWait(wait_id, node, progress.visit, request, progress.phase))
        if progress.memo is not None:
            self._kept(progress.memo)
        data = {"wait": str(wait_id), "kind": request.kind, **request.summary()}
        self.commit.events.append(events.event("request_info", node, data, visit=progress.visit))
