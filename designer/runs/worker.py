"""A worker process's runs: it takes their leases, keeps them alive, and hands them back when it stops."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic
from uuid import UUID

from django.conf import settings

from designer.common.database import with_connection
from designer.common.errors import Refusal
from designer.common.loop import shared_loop
from designer.logs import current_run
from designer.runs import leases, sweep, waits
from designer.runs.commits import LeaseLost
from designer.runs.driver import drive
from designer.runs.gate import Gate, Place
from designer.runs.journal import Journal
from designer.runs.leases import Lease, Refused
from designer.runs.models import Run
from designer.runs.program import Program, program_of

logger = logging.getLogger(__name__)

_WATCH_INTERVAL = 0.4  # bounds how long cancelled work goes on
_GRACE_SECONDS = 3  # for calls in flight when the worker stops
_MAX_BACK_OFF = 8


@dataclass
class _Held:
    lease: Lease
    place: Place
    task: asyncio.Task[None] | None = None  # None while its workflow is compiled
    journal: Journal | None = None

    def cancel(self) -> None:
        if self.task is not None:
            self.task.cancel()


class Worker:
    def __init__(self) -> None:
        self._held: dict[tuple[UUID, int], _Held] = {}
        self._to_hand_back: dict[tuple[UUID, int], float] = {}
        self._gate = Gate(settings.WORKER_CAPACITY)
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        self._sweeper = threading.Thread(target=self._keep_sweeping, name="sweep", daemon=True)
        self.on_stop: list[Callable[[], None]] = []  # called last, with the sweep at an end

    @property
    def load(self) -> int:
        """How many runs it is advancing."""
        return len(self._held)

    def start(self) -> None:
        # Threads of their own: neither a full task pool nor a busy loop may cost a lease or a deadline.
        threading.Thread(target=self._keep_leases, name="leases", daemon=True).start()
        self._sweeper.start()

    def advance(self, run_id: UUID) -> None:
        """Take the run's lease and hand the run to the shared loop. Blocks while the worker is full."""
        current_run.set(str(run_id))
        for alone in (False, True):
            place = self._gate.enter(alone=alone)
            taken: Lease | Refused = Refused.NO_WORK
            try:
                if not self._stopping.is_set():
                    taken = with_connection(leases.take, run_id, alone=alone)
            finally:
                if isinstance(taken, Lease):
                    self._begin(_Held(taken, place))
                else:
                    place.leave()
            if taken is not Refused.NEEDS_SOLITUDE:
                return

    def _begin(self, held: _Held) -> None:
        run = held.lease.run
        self._held[run.pk, run.fence] = held
        try:
            program = _program_or_fail(run)
        except Exception as error:
            self._let_go(held, error)
        else:
            shared_loop().call_soon_threadsafe(self._start_driving, held, program)

    def _start_driving(self, held: _Held, program: Program) -> None:
        async def drive_held() -> None:
            held.journal = Journal(held.lease, program, held.place.let_others_in)
            await drive(program, held.journal)

        held.task = asyncio.create_task(drive_held())
        held.task.add_done_callback(partial(self._driven, held))

    def _driven(self, held: _Held, task: asyncio.Task[None]) -> None:
        def let_go() -> None:
            failure = held.journal and held.journal.failure
            self._let_go(held, failure or (asyncio.CancelledError() if task.cancelled() else task.exception()))

        if held.journal is None:
            let_go()
        else:
            held.journal.close(then=let_go)

    def _let_go(self, held: _Held, failure: BaseException | None) -> None:
        run = held.lease.run
        key = (run.pk, run.fence)
        del self._held[key]
        if failure is None:
            logger.info("The run's status is %s", run.status, extra={"status": run.status})
        elif isinstance(failure, asyncio.CancelledError):
            self._to_hand_back[key] = 0
        elif not isinstance(failure, LeaseLost):
            logger.warning("Run %s will resume from its last commit: %r", run.pk, failure)
            self._to_hand_back[key] = min(2.0 ** min(run.resends, 10) - 1, _MAX_BACK_OFF)
        held.place.leave()

    def _keep_leases(self) -> None:
        renewed_at = monotonic()
        while not self._stopped.wait(_WATCH_INTERVAL):
            renewing = monotonic() - renewed_at > settings.LEASE_SECONDS / 5
            try:
                with_connection(self._check_leases, renewing)
            except Exception as error:
                logger.warning("Cannot renew leases: %r", error)
            else:
                renewed_at = monotonic() if renewing else renewed_at

    def _check_leases(self, renewing: bool) -> None:
        self._hand_back()
        held = self._held.copy()
        fences = dict(sorted(held))  # the newest lease of each run
        if not fences:
            return
        if renewing:
            leases.renew(fences)
        ours = leases.still_held(fences)
        for (run_id, fence), each in held.items():
            if run_id not in ours or fences[run_id] != fence:
                shared_loop().call_soon_threadsafe(each.cancel)

    def _hand_back(self) -> None:
        for (run_id, fence), delay in self._to_hand_back.copy().items():
            leases.hand_back(run_id, fence, delay=delay)
            self._to_hand_back.pop((run_id, fence), None)

    def _keep_sweeping(self) -> None:
        while not self._stopping.is_set():
            waits.sweep_wanted.clear()
            pause = sweep.INTERVAL
            try:
                pause = with_connection(sweep.sweep)
            except Exception as error:
                logger.warning("The sweep failed and will be tried again: %r", error)
            waits.sweep_wanted.wait(pause)

    def stop(self) -> None:
        """Let calls in flight finish if they are quick, then hand every run to the other workers."""
        if self._stopping.is_set():
            return
        self._stopping.set()
        waits.sweep_wanted.set()
        asyncio.run_coroutine_threadsafe(self._wind_down(), shared_loop()).result()
        self._stopped.set()
        with suppress(Exception):  # the leases then simply expire
            with_connection(self._hand_back)
            self._sweeper.join(_GRACE_SECONDS)
            for action in self.on_stop:
                action()

    async def _wind_down(self) -> None:
        grace_ends = monotonic() + _GRACE_SECONDS
        while self._gate.inside:
            for held in self._held.copy().values():
                if held.journal is not None:
                    held.journal.stopping = True
                if held.journal is None or held.journal.is_between_calls or monotonic() > grace_ends:
                    held.cancel()
            await asyncio.sleep(0.02)


def _program_or_fail(run: Run) -> Program:
    try:
        return program_of(run)
    except Refusal as refusal:  # a node kind has been removed since the version was published
        leases.fail(run, str(refusal))
        raise LeaseLost from refusal
