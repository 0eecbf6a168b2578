"""The engine's host on the server: it decides when a run's progress is committed."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextvars import Context
from functools import partial
from math import inf
from time import monotonic
from typing import TypeVar
from uuid import UUID

from django.db import Error as DatabaseError

from designer.common import jsontext
from designer.common.database import in_database, write_transaction
from designer.common.jsontext import Json
from designer.nodes.context import Callee
from designer.nodes.pauses import Answer
from designer.nodes.payload import Payload
from designer.nodes.waits import WITHDRAWN
from designer.runs import commits, events, transitions, values, waits
from designer.runs.commits import Commit, Ending, LeaseLost
from designer.runs.leases import Lease
from designer.runs.models import Run, RunStatus, Wait
from designer.runs.program import Program, callee_of
from designer.runs.recorder import Recorder
from runtime import Ledger, WorkflowEvent, fold_changes, snapshot_is_due

T = TypeVar("T")

COMMIT_INTERVAL = 0.05
_TIME_SLICE = 0.005  # of the shared loop
_LIGHTEST_SNAPSHOT = 8000


class Journal:
    """Both the engine's `Host` and the nodes' `RunServices`, for as long as one lease lasts."""

    def __init__(self, lease: Lease, program: Program, on_progress: Callable[[], None]) -> None:
        self.run = run = lease.run
        self.run_id = run.pk
        self.facts: dict[str, Json] = {
            "id": str(run.pk),
            "workflow": program.name,
            "title": run.title,
            "trigger": run.trigger,
            "started_at": run.created_at.isoformat(),
            "is_test": run.is_test,
            "item_index": run.position if run.scope else None,
        }
        self.inherited_variables = program.inherited_variables
        self.retries = run.retries
        self.ledger = Ledger(fold_changes(map(jsontext.load, lease.checkpoints)))
        self.recorder = Recorder({run.input_ref}, self.ledger)
        self.failure: Exception | None = None  # why commits have stopped
        self.calls_in_flight: dict[str, int] = {}
        self.stopping = False
        self._on_progress = on_progress
        self._snapshot_bytes = sum(map(len, lease.checkpoints[:1]))
        self._changes_bytes = sum(map(len, lease.checkpoints[1:]))
        self._may_have_waits = bool(lease.checkpoints)
        self._answers = lease.answers
        self._handed_over: set[str] = set()
        self._driver = asyncio.current_task()
        self._in_order = asyncio.Lock()
        self._commits: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._due = inf
        self._call_uncommitted = False
        self._slice_ends = monotonic() + _TIME_SLICE
        opening = [] if lease.checkpoints else [events.event("started")]
        self.recorder.commit.events += [*opening, events.status_event(RunStatus.RUNNING)]

    @property
    def is_between_calls(self) -> bool:
        """Whether stopping now would repeat no outside call."""
        return not self.calls_in_flight and not self._call_uncommitted

    def enter(self, node: str, visit: int, arrived: Payload | None) -> None:
        self.recorder.enter(node, visit, arrived)

    def report(self, node: str, type: str, data: Json) -> None:
        self.recorder.report(node, type, data)
        if type == "executor_retrying":
            self.calls_in_flight.pop(node, None)
        if self._due == inf:
            self._commit_within(COMMIT_INTERVAL)

    def stream(self, node: str, text: str) -> None:
        events.publish_delta(self.run_id, {"node": node, "visit": self.recorder.visits[node], "text": text})

    async def load(self, payloads: list[Payload]) -> None:
        if any(payload.text is None for payload in payloads):
            await self.read(partial(values.load, self.run.family_id, payloads))

    async def read(self, query: Callable[[], T]) -> T:
        try:
            return await in_database(query)
        except (DatabaseError, LeaseLost) as error:
            raise self._abandon(error) from error

    async def callee(self, workflow: UUID) -> Callee:
        return await self.read(partial(callee_of, self.run, workflow))

    async def withdraw(self, wait_ids: Collection[str]) -> None:
        await self.commit()  # so that the reason for it is never lost
        await self.read(partial(_withdraw, self.run, wait_ids))

    async def before_outside_call(self, node: str) -> None:
        if self.stopping:
            await asyncio.Future()  # the worker is about to hand this run over
        self.calls_in_flight[node] = self.recorder.visits[node]
        self._due = 0
        await self.commit()

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        delay = COMMIT_INTERVAL
        for event in events:
            self.recorder.record(event)
            if event.type != "executor_invoked" and event.executor_id in self.calls_in_flight:
                del self.calls_in_flight[event.executor_id]
                delay, self._call_uncommitted = 0, True
        if delay == 0 or self._due == inf:
            self._commit_within(delay)

    def _commit_within(self, delay: float) -> None:
        """The barrier commits when this is due; the timer does if a slow node keeps the run from reaching it."""
        self._cancel_timer()
        self._due = monotonic() + delay
        self._timer = asyncio.get_running_loop().call_later(delay, self._start_commit)

    def _cancel_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    async def barrier(self) -> dict[str, Answer] | None:
        now = monotonic()
        if now >= self._due or self._commits:
            await self.commit()
        elif now >= self._slice_ends:
            await asyncio.sleep(0)
        if now >= self._slice_ends:
            self._slice_ends = monotonic() + _TIME_SLICE
        if not self._answers:
            return None
        # The engine puts these in the ledger before anything else runs, so both land in one commit.
        answers = {id: answer for id, answer in self._answers.items() if id not in self._handed_over}
        self._answers = {}
        self._handed_over.update(answers)
        self.recorder.commit.consumed += answers
        return answers

    async def commit(self) -> None:
        # Shielded: a node's timeout must not leave us unsure whether a commit happened.
        await asyncio.shield(self._start_commit())

    async def end(self, ending: Ending) -> bool:
        """Commit the last of the work and give up the lease. False when answers arrived and the run goes on."""
        await asyncio.shield(self._start_commit(ending))
        return not (ending.status == RunStatus.WAITING and self._answers)

    def close(self, then: Callable[[], None]) -> None:
        """Start no more commits, and call `then` once those under way have finished."""
        self._cancel_timer()
        self._driver = None
        if self._commits:
            asyncio.gather(*self._commits, return_exceptions=True).add_done_callback(lambda _: then())
        else:
            then()

    def _start_commit(self, ending: Ending | None = None) -> asyncio.Task[None]:
        # In a context of its own, or the engine would take it for a node's task and cancel it at a pause.
        task = asyncio.Task(self._commit(ending), context=Context())
        self._commits.add(task)
        task.add_done_callback(self._commits.discard)
        return task

    async def _commit(self, ending: Ending | None) -> None:
        async with self._in_order:
            if self.failure is not None:
                raise asyncio.CancelledError
            if ending is None and self._due == inf and not self.ledger.changed:
                return
            try:
                commit = self._take(ending)
                self._answers = await in_database(commits.store, self.run, commit)
            except Exception as error:
                raise self._abandon(error) from error
            if commit.progressed:
                self._on_progress()

    def _abandon(self, error: Exception) -> asyncio.CancelledError:
        """Storage failed, which is no node's fault: stop as if killed, and let the run resume from what is stored."""
        self.failure = error
        if self._driver is not None:
            self._driver.cancel()
        return asyncio.CancelledError()

    def _take(self, ending: Ending | None) -> Commit:
        self._cancel_timer()
        self._due, self._call_uncommitted = inf, False
        commit, self.recorder.commit = self.recorder.commit, Commit()
        commit.ending, commit.calls_in_flight = ending, dict(self.calls_in_flight)
        self._may_have_waits = self._may_have_waits or bool(commit.new_waits)
        if ending is not None and ending.status == RunStatus.SUCCEEDED:
            commit.replaces_checkpoints = bool(self._snapshot_bytes)  # by nothing: it will never be resumed
            return commit
        commit.awaits_answers = self._may_have_waits
        if self.ledger.changed:
            self._add_checkpoint(commit)
        return commit

    def _add_checkpoint(self, commit: Commit) -> None:
        commit.checkpoint = jsontext.dump(self.ledger.take())
        if not self._snapshot_bytes:  # the first changes are everything
            self._snapshot_bytes = len(commit.checkpoint)
            return
        self._changes_bytes += len(commit.checkpoint)
        if snapshot_is_due(max(self._snapshot_bytes, _LIGHTEST_SNAPSHOT), self._changes_bytes):
            commit.checkpoint, commit.replaces_checkpoints = jsontext.dump(self.ledger.entries), True
            self._snapshot_bytes, self._changes_bytes = len(commit.checkpoint), 0


def _withdraw(held: Run, wait_ids: Collection[str]) -> None:
    with write_transaction():
        run = transitions.lock_run(held.pk)
        if run.fence != held.fence:
            raise LeaseLost
        for id, kind in Wait.objects.filter(run=run, pk__in=wait_ids).values_list("pk", "kind"):
            if waits.answer(run, id, WITHDRAWN):
                waits.handlers[kind].withdrawn(run, [id])
