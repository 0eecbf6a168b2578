"""The changes of a run's status. Each is made with the run's row locked."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from designer.common import live
from designer.common.database import after_commit
from designer.common.statements import Prepared
from designer.runs import dispatch, hooks, windows
from designer.runs.models import ENDED, Run, RunStatus


@Prepared
def _locked(run_id: UUID) -> QuerySet[Run]:
    return Run.objects.select_for_update(no_key=True).defer("input_ref").filter(id=run_id)


def lock_run(run_id: UUID) -> Run:
    """Whatever changes a run or its waits takes this lock first; a parent's comes before its child's."""
    return _locked.one(run_id)


def lock_to_end(run_id: UUID) -> Run:
    """A child that ends may answer its parent's wait, so that lock is taken too."""
    parent_id = get_object_or_404(Run.objects.only("parent"), pk=run_id).parent_id
    if parent_id is not None:
        lock_run(parent_id)
    return lock_run(run_id)


def announce_runs() -> None:
    after_commit(lambda: live.announce_change("runs"))


def queued_fields(window: str | None) -> dict[str, Any]:
    """The columns of a run that has work. Write them, then call `became_queued`."""
    return {"status": RunStatus.QUEUED, "wake_at": None if window else dispatch.first_resend(), "resends": 0}


def became_queued(runs: Sequence[Run]) -> None:
    """They share a window, or have none."""
    announce_runs()
    for run in runs:
        run.status = RunStatus.QUEUED
        if run.window is None:
            after_commit(partial(dispatch.send, run.pk))
    if runs[0].window is not None:
        windows.admit(runs[0].window)


def idle_fields(run: Run, status: RunStatus, error: str | None, node: str | None) -> dict[str, Any]:
    """The columns of a run that needs no worker, also set on `run`. Write them, then call `became_idle`."""
    run.status, run.error, run.failed_node = status, error, node
    run.finished_at = timezone.now() if status in ENDED else None
    outcome = {"status": status, "error": error, "failed_node": node, "finished_at": run.finished_at}
    return {**outcome, "lease_until": None, "wake_at": None, "calls_in_flight": {}}


def became_idle(run: Run) -> None:
    announce_runs()
    if run.status in ENDED:
        for hook in hooks.ended:
            hook(run)
