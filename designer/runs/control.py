"""Start, end and retry runs."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import F

from designer.common.database import shared_write, write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import Json, Unwritable, storable_text
from designer.common.statements import insert_rows
from designer.expressions import ExpressionError, Scope
from designer.nodes.errors import NodeError
from designer.nodes.fields import convert_fields
from designer.nodes.payload import Payload
from designer.runs import events, hooks, transitions, values, waits, windows
from designer.runs.models import ENDED, Run, RunStatus
from designer.workflows.compiler import compiled_version
from designer.workflows.dependencies import pin_called_versions

OUTCOME_UNKNOWN = "Outcome unknown: the run was stopped while this call was in flight, so it may have taken effect."
MAX_KEY_LENGTH = 255


def prepare(workflow_id: UUID, version_id: UUID, input: Json, **columns: Any) -> tuple[Run, Payload]:
    """An unsaved run, its input checked against the start node. `columns` are `Run`'s own, such as `trigger`."""
    start = compiled_version(version_id).start
    try:
        payload = Payload.of(convert_fields(start.fields, input))
    except NodeError as error:
        raise Refusal(f"input: {error}") from error
    try:
        title = start.title.evaluate(Scope({"input": payload.value, "nodes": {}, "vars": {}, "run": {}}))
    except (ExpressionError, Unwritable) as error:
        title = f"(No title: {error})"  # a label is no reason to turn work away
    if "called_versions" not in columns:
        columns["called_versions"] = pin_called_versions(version_id)
    run = Run(workflow_id=workflow_id, version_id=version_id, input_ref=payload.ref, **columns)
    run.title = storable_text(title, 200)
    return run, payload


def launch(prepared: Sequence[tuple[Run, Payload]]) -> None:
    """Store and queue runs of one workflow and window. Keep bulk work to a few hundred a call."""
    first = prepared[0][0]
    limited, own_window = windows.of_workflow(first.workflow_id), first.window

    def insert() -> None:
        # A workflow's own limit takes the place of a batch's window. Items stay in theirs.
        window = limited if first.scope is None and windows.size_of(limited) else own_window
        for run, payload in prepared:
            run.window = window
            vars(run).update(transitions.queued_fields(window))
            if payload.is_large:
                values.store(run.family_id, [payload])
        insert_rows([run for run, _ in prepared])
        for run, _ in prepared[:1] if window else prepared:
            transitions.became_queued(run)

    shared_write(insert)


def start(
    workflow_id: UUID, version_id: UUID, input: Json, *, idempotency_key: str | None = None, **columns: Any
) -> Run:
    """Start a run or, for a key that this workflow has seen, give the run that it started."""
    if idempotency_key is None:
        launch([prepared := prepare(workflow_id, version_id, input, **columns)])
        return prepared[0]
    if not 0 < len(idempotency_key) <= MAX_KEY_LENGTH or not idempotency_key.isprintable():
        raise Refusal(f"An Idempotency-Key has 1 to {MAX_KEY_LENGTH} printable characters.")
    earlier = Run.objects.filter(workflow=workflow_id, idempotency_key=idempotency_key)
    if (run := earlier.first()) is not None:
        return run
    prepared = prepare(workflow_id, version_id, input, idempotency_key=idempotency_key, **columns)
    with write_transaction():
        try:
            with transaction.atomic():
                launch([prepared])
        except IntegrityError:
            return earlier.get()
    return prepared[0]


def stop(run: Run, status: RunStatus, error: str | None = None, *, admit: bool = True) -> None:
    """End a locked run from outside its worker, whose next commit the new fence will refuse."""
    closing = [
        events.event("executor_failed", node, {"message": OUTCOME_UNKNOWN, "outcome": "unknown"}, visit=visit)
        for node, visit in run.calls_in_flight.items()
    ]
    closing += [events.status_event(status)] if error is None else events.failure_events(error, None)
    Run.objects.filter(pk=run.pk).update(
        **transitions.idle_fields(run, status, error, None), fence=F("fence") + 1, last_seq=run.last_seq + len(closing)
    )
    events.append(run.pk, run.last_seq, closing, status)
    waits.close_all(run, status)
    transitions.became_idle(run, admit=admit)


def cancel(run_id: UUID) -> None:
    with write_transaction():
        run = transitions.lock_to_end(run_id)
        if run.status == RunStatus.CANCELLED:
            return
        if run.status in ENDED:
            raise Conflict(f"The run has already {run.status}.")
        stop(run, RunStatus.CANCELLED)


def retry(run_id: UUID, **columns: Any) -> None:
    """Go on from the last checkpoint: only what had not finished runs again."""
    with write_transaction():
        run = transitions.lock_run(run_id)
        if run.status != RunStatus.FAILED:
            raise Conflict(f"Only a failed run can be retried; this one's status is {run.status}.")
        if run.parent_id is not None:
            raise Conflict(
                "This run is part of another. Retry that one, and this one goes on with it.", run=run.family_id
            )
        revive(run, **columns)


def revive(run: Run, **columns: Any) -> None:
    """Queue a locked, failed run again."""
    for hook in hooks.retried:
        hook(run)
    run.retries += 1
    Run.objects.filter(pk=run.pk).update(
        **transitions.queued_fields(run.window),
        error=None,
        failed_node=None,
        finished_at=None,
        strikes=0,
        **{"retries": run.retries, "last_seq": run.last_seq + 1, **columns},
    )
    events.append(run.pk, run.last_seq, [events.status_event(RunStatus.QUEUED)], RunStatus.QUEUED)
    run.status = RunStatus.QUEUED
    waits.reopen_all(run)
    transitions.became_queued(run)
