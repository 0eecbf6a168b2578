"""Start, end and retry runs."""

from typing import Any
from uuid import UUID, uuid4

from django.db.models import F
from django.utils import timezone

from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import Json
from designer.nodes.errors import NodeError
from designer.nodes.fields import convert_fields
from designer.nodes.payload import Payload
from designer.runs import dispatch, events, values, waits
from designer.runs.models import ENDED, Run, RunStatus
from designer.workflows.compiler import compiled_version

OUTCOME_UNKNOWN = "Outcome unknown: the run was stopped while this call was in flight, so it may have taken effect."


def start(workflow_id: UUID, version_id: UUID, input: Json, user: User | None, *, is_test: bool = False) -> Run:
    try:
        payload = Payload.of(convert_fields(compiled_version(version_id).start.fields, input))
    except NodeError as error:
        raise Refusal(f"input: {error}") from error
    run_id = uuid4()
    with write_transaction():
        run = Run.objects.create(
            id=run_id,
            workflow_id=workflow_id,
            version_id=version_id,
            is_test=is_test,
            started_by=user,
            input_ref=payload.ref,
            **dispatch.queued_fields(run_id),
        )
        values.store(run_id, [payload])
    return run


def idle_fields(status: RunStatus) -> dict[str, Any]:
    """The columns of a run that needs no worker."""
    dispatch.announce_runs()
    finished_at = timezone.now() if status in ENDED else None
    return {"status": status, "lease_until": None, "wake_at": None, "finished_at": finished_at, "calls_in_flight": {}}


def stop(run: Run, status: RunStatus, error: str | None = None) -> None:
    """End a locked run from outside its worker, whose next commit the new fence will refuse."""
    closing = [
        events.event("executor_failed", node, {"message": OUTCOME_UNKNOWN, "outcome": "unknown"}, visit=visit)
        for node, visit in run.calls_in_flight.items()
    ]
    closing += [events.status_event(status)] if error is None else events.failure_events(error, None)
    Run.objects.filter(pk=run.pk).update(
        **idle_fields(status), error=error, fence=F("fence") + 1, last_seq=run.last_seq + len(closing)
    )
    events.append(run.pk, run.last_seq, closing, status)
    waits.close_all(run, status)


def cancel(run_id: UUID) -> None:
    with write_transaction():
        run = dispatch.lock_run(run_id)
        if run.status == RunStatus.CANCELLED:
            return
        if run.status in ENDED:
            raise Conflict(f"The run has already {run.status}.")
        stop(run, RunStatus.CANCELLED)


def retry(run_id: UUID) -> None:
    """Go on from the last checkpoint: only what had not finished runs again."""
    with write_transaction():
        run = dispatch.lock_run(run_id)
        if run.status != RunStatus.FAILED:
            raise Conflict(f"Only a failed run can be retried; this one's status is {run.status}.")
        Run.objects.filter(pk=run_id).update(
            **dispatch.queued_fields(run_id),
            error=None,
            failed_node=None,
            finished_at=None,
            strikes=0,
            last_seq=run.last_seq + 1,
        )
        events.append(run_id, run.last_seq, [events.status_event(RunStatus.QUEUED)], RunStatus.QUEUED)
        run.status = RunStatus.QUEUED
        waits.reopen_all(run)
