"""The sweep: finds what no message announced. Any number of workers may run it at once."""

import logging
from collections.abc import Callable
from functools import wraps
from time import monotonic
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.db.models.functions import Now

from designer.common.database import write_transaction
from designer.common.statements import FromNow
from designer.runs import children, dispatch, transitions, waits, windows
from designer.runs.models import Run, Wait, WaitState

logger = logging.getLogger(__name__)

INTERVAL = 1.0
_BATCH = 100
_MAX_RESEND_SECONDS = 8
_BAD_WAIT_PAUSE = 30


def _resend_runs() -> float:
    due = Run.objects.filter(wake_at__lte=Now())
    if not due.exists():
        return INTERVAL
    with write_transaction():
        rows = due.select_for_update(no_key=True, skip_locked=True).order_by("wake_at")
        found = list(rows.values_list("pk", "resends")[:_BATCH])
        pauses = {id: min(2 ** min(resends + 1, 10), _MAX_RESEND_SECONDS) for id, resends in found}
        for pause in set(pauses.values()):
            Run.objects.filter(pk__in=[id for id in pauses if pauses[id] == pause]).update(
                wake_at=FromNow(pause), resends=F("resends") + 1
            )
    for run_id in pauses:
        dispatch.send(run_id)
    return INTERVAL / 4 if len(found) == _BATCH else INTERVAL


def _fire_waits() -> float:
    timed = Wait.objects.filter(state=WaitState.OPEN, due_at__isnull=False).order_by("due_at")
    soonest = list(timed.annotate(now=Now()).values_list("pk", "run_id", "due_at", "now")[:_BATCH])
    for index, (wait_id, run_id, due_at, now) in enumerate(soonest):
        assert due_at is not None
        if due_at > now:
            return 0 if index else (due_at - now).total_seconds()
        _fire_or_postpone(wait_id, run_id)
    return 0 if soonest else INTERVAL


def _fire_or_postpone(wait_id: UUID, run_id: UUID) -> None:
    still_due = Wait.objects.filter(pk=wait_id, state=WaitState.OPEN, due_at__lte=Now())
    try:
        with write_transaction():
            run = transitions.lock_run(run_id)
            if (wait := still_due.first()) is not None:
                waits.handlers[wait.kind].due(run, wait)
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception(
            "The wait %s of run %s could not be fired; the others go on", wait_id, run_id, extra={"run": run_id}
        )
        with write_transaction():
            still_due.update(due_at=FromNow(_BAD_WAIT_PAUSE))


# Each does one bounded round of work and gives the seconds until it has more. Higher parts add theirs.
jobs: list[Callable[[], float]] = [_fire_waits, _resend_runs, children.create_remaining, windows.admit_everywhere]


def paced(job: Callable[[], float]) -> Callable[[], float]:
    """For a job that need not run in every round: it rests for the seconds that it gave."""
    due = 0.0

    @wraps(job)
    def when_due() -> float:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + INTERVAL  # in case it fails
            pause = job()
            due = monotonic() + pause
        return max(due - monotonic(), 0)

    return when_due


def sweep() -> float:
    """One round of every job. Gives the seconds until the next round."""
    pause = INTERVAL
    for job in jobs:
        try:
            pause = min(pause, job())
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("The sweep's job %s failed; the others go on", job.__name__)
    return pause
