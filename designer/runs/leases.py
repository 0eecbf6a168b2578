"""Leases: one worker at a time advances a run, and only the newest holder can write."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from designer.common.database import shared_write, write_transaction
from designer.common.statements import FromNow, Prepared, update_row
from designer.nodes.pauses import Answer
from designer.runs import interventions, transitions, waits
from designer.runs.models import Checkpoint, Run, RunStatus

STRIKES_BEFORE_SOLITUDE = 3
KILLS_ITS_WORKER = (
    "The worker died each time it advanced this run, the last time with nothing else to do. "
    "The run probably needs more memory than the worker has."
)


class Refused(Enum):
    NO_WORK = "no work"  # or another worker has it
    NEEDS_SOLITUDE = "needs solitude"


@dataclass(frozen=True)
class Lease:
    run: Run  # as it was when the lease was taken
    checkpoints: list[str]
    answers: dict[str, Answer]


def renewed_fields() -> dict[str, Any]:
    until = FromNow(settings.LEASE_SECONDS)
    return {"lease_until": until, "wake_at": until}


def take(run_id: UUID, *, alone: bool = False) -> Lease | Refused:
    taken = shared_write(partial(_take, run_id, alone))
    if not isinstance(taken, Run):
        return taken
    fail(taken, KILLS_ITS_WORKER)
    return Refused.NO_WORK


def fail(run: Run, error: str) -> None:
    """Fail a run that cannot be advanced at all, unless its lease has moved on."""
    with write_transaction():
        locked = transitions.lock_to_end(run.pk)
        if locked.fence == run.fence:
            interventions.stop(locked, RunStatus.FAILED, error)


@Prepared
def _locked_with_work(run_id: UUID) -> QuerySet[Any]:
    return Run.objects.select_for_update(no_key=True).filter(id=run_id, wake_at__isnull=False).annotate(now=Now())


@Prepared
def _checkpoints(run_id: UUID) -> QuerySet[Checkpoint, str]:
    return Checkpoint.objects.filter(run_id=run_id).order_by("pk").values_list("entries", flat=True)


def _take(run_id: UUID, alone: bool) -> Lease | Refused | Run:
    """Gives the run itself when it has used up its strikes."""
    run = next(iter(_locked_with_work(run_id)), None)
    if run is None or (run.lease_until is not None and run.lease_until > run.now):
        return Refused.NO_WORK
    strikes = run.strikes + (run.lease_until is not None)
    if strikes > STRIKES_BEFORE_SOLITUDE:
        return cast(Run, run)
    if strikes == STRIKES_BEFORE_SOLITUDE and not alone:
        return Refused.NEEDS_SOLITUDE
    run.fence, run.status = run.fence + 1, RunStatus.RUNNING
    update_row(Run, {"id": run_id}, {"status": run.status, "fence": run.fence, "strikes": strikes, **renewed_fields()})
    if not run.last_seq:
        return Lease(run, [], {})
    return Lease(run, _checkpoints(run_id), waits.answers_for(run_id))


def still_held(fences: Mapping[UUID, int]) -> set[UUID]:
    rows = Run.objects.filter(pk__in=fences).values_list("pk", "fence")
    return {id for id, fence in rows if fences[id] == fence}


def renew(fences: Mapping[UUID, int]) -> None:
    with write_transaction():
        # A row that is locked is being committed, which renews it, or being taken from us.
        rows = Run.objects.select_for_update(no_key=True, skip_locked=True).filter(pk__in=fences)
        leased = rows.filter(lease_until__isnull=False).values_list("pk", "fence")
        Run.objects.filter(pk__in=[id for id, fence in leased if fences[id] == fence]).update(**renewed_fields())


def hand_back(run_id: UUID, fence: int, *, delay: float = 0) -> None:
    """Give up a lease without a strike. The sweep sends the run again after `delay` seconds."""
    with write_transaction():
        Run.objects.filter(pk=run_id, fence=fence, lease_until__isnull=False).update(
            status=RunStatus.QUEUED, fence=fence + 1, lease_until=None, wake_at=FromNow(delay)
        )


def expire_all() -> None:
    """For a process that knows it is the only one: whoever held a lease or a queued task is dead."""
    with write_transaction():
        Run.objects.filter(wake_at__isnull=False).update(wake_at=Now(), resends=0)
        Run.objects.filter(wake_at__isnull=False, lease_until__isnull=False).update(lease_until=F("wake_at"))
