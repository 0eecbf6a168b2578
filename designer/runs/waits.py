"""Waits: the rows that hold a run while it needs no worker. Every function expects the run's row locked."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from designer.common import jsontext
from designer.common.database import after_commit
from designer.common.jsontext import Json
from designer.common.statements import FromNow, Prepared, insert_rows, update_row
from designer.nodes.pauses import Answer
from designer.nodes.waits import TimerRequest, WaitRequest
from designer.runs import transitions
from designer.runs.models import Run, RunStatus, Wait, WaitState


class NewWait(NamedTuple):
    id: UUID
    node: str
    visit: int
    request: WaitRequest
    phase: int = 0


class WaitHandler:
    """What one kind of wait does at each turn of its life, inside the run's transaction.

    `closed` and `reopened` may get the waits of several runs of one family or batch, with any one of those runs.
    """

    def opened(self, run: Run, new: Sequence[NewWait]) -> None:
        """The run has begun to wait. To refuse a request, `answer` it: raising would block the commit for ever."""

    def due(self, run: Run, wait: Wait) -> None:
        """Its time has come. Answer it, or move its `due_at`."""
        answer(run, wait.pk, None)

    def closed(self, run: Run, wait_ids: Sequence[UUID], status: RunStatus) -> None:
        """The run failed or was cancelled."""

    def withdrawn(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        """The run goes on, but no longer wants these answers."""
        self.closed(run, wait_ids, RunStatus.CANCELLED)

    def reopened(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        """The failed run is being retried."""


handlers: dict[str, WaitHandler] = {TimerRequest.kind: WaitHandler()}

# Set when there is a new deadline or other work for the sweep, so that this process's does not sleep through it.
sweep_wanted = threading.Event()


def _by_handler(items: Sequence[tuple[str, Any]]) -> Iterator[tuple[WaitHandler, list[Any]]]:
    for kind in dict.fromkeys(kind for kind, _ in items):
        yield handlers[kind], [item for each, item in items if each == kind]


def open_all(run: Run, waits: Sequence[NewWait]) -> None:
    insert_rows(
        [
            Wait(
                id=id,
                run=run,
                node=node,
                kind=request.kind,
                due_at=None if request.due_in is None else FromNow(request.due_in),
            )
            for id, node, _, request, _ in waits
        ]
    )
    for handler, own in _by_handler([(wait.request.kind, wait) for wait in waits]):
        handler.opened(run, own)
    if any(wait.request.due_in is not None for wait in waits):
        after_commit(sweep_wanted.set)


def answer(run: Run, wait_id: UUID, value: Json) -> bool:
    """Answer a wait and wake its run. False, and no change, when it is not open."""
    columns = {"state": WaitState.ANSWERED, "answer": jsontext.dump(value), "answered_at": FromNow(0), "due_at": None}
    answered = update_row(Wait, {"id": wait_id, "state": WaitState.OPEN}, {**columns, "retries": run.retries})
    # A running run finds the answer at its next commit, which must take the lock that we hold.
    if answered and run.status == RunStatus.WAITING:
        update_row(Run, {"id": run.pk}, transitions.queued_fields(run.window))
        transitions.became_queued([run])
    return answered


@Prepared
def _answered(run_id: UUID) -> QuerySet[Wait, tuple[UUID, str, int]]:
    answered = Wait.objects.filter(run_id=run_id, state=WaitState.ANSWERED)
    return answered.order_by("answered_at").values_list("id", "answer", "retries")


def answers_for(run_id: UUID) -> dict[str, Answer]:
    return {str(id): Answer(text, retries) for id, text, retries in _answered(run_id)}


def consume(wait_ids: Sequence[str]) -> None:
    for id in wait_ids:
        update_row(Wait, {"id": id}, {"state": WaitState.CONSUMED, "answer": ""})


def _move(runs: Sequence[Run], before: WaitState, after: WaitState) -> Iterator[tuple[WaitHandler, list[UUID]]]:
    waits = Wait.objects.filter(run__in=[run.pk for run in runs], state=before)
    moved = list(waits.values_list("kind", "pk"))
    if moved:
        waits.update(state=after)
    return _by_handler(moved)


def close_all(runs: Sequence[Run], status: RunStatus) -> None:
    for handler, ids in _move(runs, WaitState.OPEN, WaitState.CLOSED):
        handler.closed(runs[0], ids, status)


def reopen_all(runs: Sequence[Run]) -> None:
    for handler, ids in _move(runs, WaitState.CLOSED, WaitState.OPEN):
        handler.reopened(runs[0], ids)
