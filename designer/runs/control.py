"""Start, end and retry runs."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction

from designer.common.database import shared_write, write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import Json, Unwritable, storable_text
from designer.common.statements import insert_rows
from designer.expressions import ExpressionError, Scope
from designer.nodes.errors import NodeError
from designer.nodes.fields import convert_fields
from designer.nodes.payload import Payload
from designer.runs import interventions, transitions, values, windows
from designer.runs.models import ENDED, Run, RunStatus
from designer.workflows.compiler import compiled_version
from designer.workflows.dependencies import pin_called_versions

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
        insert_rows(runs := [run for run, _ in prepared])
        transitions.became_queued(runs)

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


def cancel(run_id: UUID) -> None:
    with write_transaction():
        run = transitions.lock_to_end(run_id)
        if run.status == RunStatus.CANCELLED:
            return
        if run.status in ENDED:
            raise Conflict(f"The run has already {run.status}.")
        interventions.stop(run, RunStatus.CANCELLED)


def retry(run_id: UUID) -> None:
    """Go on from the last checkpoint: only what had not finished runs again."""
    with write_transaction():
        run = transitions.lock_run(run_id)
        if run.status != RunStatus.FAILED:
            raise Conflict(f"Only a failed run can be retried; this one's status is {run.status}.")
        if run.parent_id is not None:
            raise Conflict(
                "This run is part of another. Retry that one, and this one goes on with it.", run=run.family_id
            )
        interventions.revive_all([run])
