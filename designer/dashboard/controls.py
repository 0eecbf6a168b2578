"""Holding a workflow back, and retrying or cancelling many runs."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from time import monotonic
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from designer.accounts import audit
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.runs import control, transitions, windows
from designer.runs.models import UNFINISHED, Run, RunStatus, Window
from designer.triggers import pausing
from designer.workflows.models import Workflow

NONE: dict[str, Any] = {"paused": False, "concurrency": None}

_FILTERS = {"since": "created_at__gte", "until": "created_at__lt"}
_MOST_PER_CALL = 500
_SECONDS_PER_CALL = 2


def of_workflows() -> dict[str, dict[str, Any]]:
    """By workflow id, for those that are paused or limited."""
    held: dict[str, dict[str, Any]] = defaultdict(NONE.copy)
    prefix = windows.of_workflow("")
    for key, size in Window.objects.filter(key__startswith=prefix).values_list("key", "size"):
        held[key.removeprefix(prefix)]["concurrency"] = size
    for id in pausing.paused_workflows():
        held[str(id)]["paused"] = True
    return dict(held)


def change(workflow_id: UUID, by: User, given: dict[str, Any]) -> dict[str, Any]:
    workflow = get_object_or_404(Workflow.objects.only("name"), pk=workflow_id)
    before = of_workflows().get(str(workflow_id), NONE)
    after = {**before, **given}
    with write_transaction():
        if "paused" in given:
            pausing.set_paused(workflow_id, given["paused"], by)
        if (size := after["concurrency"]) != before["concurrency"]:
            windows.set_size(windows.of_workflow(workflow_id), size)
            summary = f"Set the concurrency limit of {workflow.name} to {size or 'none'}."
            audit.record(by, "workflow.limited", workflow_id, summary)
    return after


def affected(action: str, as_of: datetime, **filters: Any) -> QuerySet[Run]:
    """Only what was so at `as_of`: a run that fails again is not retried twice, and a new one is not cancelled."""
    runs = Run.objects.filter(
        is_test=False, parent=None, **{_FILTERS.get(name, name): filters[name] for name in filters}
    )
    if action == "retry":
        return runs.filter(status=RunStatus.FAILED, finished_at__lte=as_of)
    return runs.filter(status__in=UNFINISHED, created_at__lte=as_of)


def _retry_in_turn(run_id: UUID) -> None:
    """Through the workflow's window, so that thousands obey its limit and leave room for interactive runs."""
    with write_transaction():
        run = transitions.lock_run(run_id)
        if run.window is None:
            Run.objects.filter(pk=run_id).update(window=windows.of_workflow(run.workflow_id))
        control.retry(run_id)


_ACTIONS = {"retry": (_retry_in_turn, "Retried"), "cancel": (control.cancel, "Cancelled")}


def apply(action: str, runs: QuerySet[Run], by: User) -> int:
    """As many as fit in a moment, the oldest first. Gives how many."""
    (act, verb), deadline, done = _ACTIONS[action], monotonic() + _SECONDS_PER_CALL, 0
    try:
        for run_id in list(runs.order_by("created_at").values_list("pk", flat=True)[:_MOST_PER_CALL]):
            with suppress(Conflict, Http404):  # it has moved on by itself
                act(run_id)
                done += 1
            if monotonic() > deadline:
                break
    finally:
        if done:
            audit.record(by, f"runs.{verb.lower()}", "", f"{verb} {done} run{'s' * (done != 1)} at once.")
    return done
