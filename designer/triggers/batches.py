"""Start, cancel and retry batches. Each is written down whole, then carried out in short steps by the sweep."""

import logging
from collections.abc import Callable, Collection
from typing import Any
from uuid import UUID

from django.db import IntegrityError, InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from designer.accounts import audit
from designer.accounts.models import User
from designer.common.database import after_commit, write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import storable_text
from designer.runs import control, interventions, sweep, transitions, waits, windows
from designer.runs.models import PARKED, UNFINISHED, Run, RunStatus, Window
from designer.triggers.models import Batch, Chore, PendingRows
from designer.triggers.tables.reading import Reading
from designer.workflows.dependencies import pin_called_versions

logger = logging.getLogger(__name__)

CHUNK = 100
_BUSY_PAUSE = 0.05


def runs_of(batch_id: UUID) -> QuerySet[Run]:
    return Run.objects.filter(source_id=batch_id)


def _window(batch_id: UUID) -> str:
    return f"batch:{batch_id}"


def remove(batch_ids: Collection[UUID]) -> None:
    """Delete batches that have ended. Their runs stay."""
    with write_transaction():
        Batch.objects.filter(pk__in=batch_ids).only("pk").delete()
        Window.objects.filter(pk__in=[_window(id) for id in batch_ids]).delete()


def _locked(batch_id: UUID) -> Batch:
    """This lock comes before any run's."""
    return get_object_or_404(Batch.objects.select_for_update(no_key=True).defer("skipped_rows"), pk=batch_id)


def _rows_to_run(reading: Reading, skip_invalid: bool) -> list[tuple[int, Any]]:
    if reading.column_problems:
        raise Refusal(" ".join(reading.column_problems.values()))
    if questions := list(reading.questions.values()):
        raise Refusal(" ".join(each.text for each in questions), questions=[each.as_json() for each in questions])
    valid = [(row.number, row.input) for row in reading.rows if not row.errors]
    if (invalid := [row for row in reading.rows if row.errors]) and not (skip_invalid and valid):
        others = f" Rows with errors: {len(invalid):,} of {len(reading.rows):,}." * (len(invalid) > 1)
        raise Refusal(f"Row {invalid[0].number}: {invalid[0].complaint}{others}")
    if not valid:
        raise Refusal("The file has no rows to run.")
    return valid


def start(reading: Reading, *, skip_invalid: bool, **columns: Any) -> UUID:
    """`columns` are `Batch`'s own. With an idempotency key that the workflow has seen, gives the earlier batch."""
    rows = _rows_to_run(reading, skip_invalid)
    skipped = [(row.number, row.input, row.complaint) for row in reading.rows if row.errors]
    batch = Batch(inputs=list(reading.columns), total=len(rows), skipped=len(skipped), skipped_rows=skipped, **columns)
    batch.called_versions = pin_called_versions(batch.version_id)
    pending = [PendingRows(batch=batch, rows=rows[at : at + CHUNK]) for at in range(0, len(rows), CHUNK)]
    try:
        with write_transaction():
            batch.save(force_insert=True)
            PendingRows.objects.bulk_create(pending)
            windows.set_size(_window(batch.pk), batch.concurrency)
            audit.record(batch.started_by, "batch.started", batch.pk, f"Started {batch.total:,} rows of {batch.name}")
            _launch_chunk(batch)
    except IntegrityError:
        if (earlier := with_key(batch.workflow_id, batch.idempotency_key)) is None:
            raise
        return earlier
    return batch.pk


def with_key(workflow_id: UUID, key: str | None) -> UUID | None:
    if key is None:
        return None
    return Batch.objects.filter(workflow=workflow_id, idempotency_key=key).values_list("pk", flat=True).first()


def _launch_chunk(batch: Batch) -> None:
    chunk = batch.pending.order_by("pk").first()
    if chunk is None or batch.cancelled_at is not None:
        return
    shared = {
        "trigger": "batch",
        "source_id": batch.pk,
        "window": _window(batch.pk),
        "started_by_id": batch.started_by_id,
        "called_versions": batch.called_versions,
    }
    control.launch(
        [
            control.prepare(batch.workflow_id, batch.version_id, input, position=row, **shared)
            for row, input in chunk.rows
        ]
    )
    Batch.objects.filter(pk=batch.pk).update(launched=F("launched") + len(chunk.rows))
    chunk.delete()
    after_commit(waits.sweep_wanted.set)


def _isolated(step: Callable[[UUID], object], batch_id: UUID) -> None:
    """A batch that cannot go on ends with the reason, and holds up no other."""
    try:
        step(batch_id)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("The batch %s cannot go on; the others do", batch_id)
        with write_transaction():
            reason = storable_text(f"The batch could not go on. {error}", 1000)
            Batch.objects.filter(pk=batch_id).update(cancelled_at=timezone.now(), chore=None, error=reason)
            transitions.announce_runs()


def launch_remaining() -> float:
    """For the sweep: a batch's next chunk becomes runs as its last one gets under way."""
    unfinished = list(Batch.objects.filter(Batch.HAS_ROWS_TO_LAUNCH).values_list("pk", "workflow"))
    for batch_id, workflow_id in unfinished:
        own_windows = [_window(batch_id), windows.of_workflow(workflow_id)]
        if not Run.objects.filter(PARKED, window__in=own_windows)[CHUNK:].exists():
            _isolated(_launch_next, batch_id)
    return 2 * _BUSY_PAUSE if unfinished else sweep.INTERVAL


def _launch_next(batch_id: UUID) -> None:
    with write_transaction():
        _launch_chunk(_locked(batch_id))


def cancel(batch_id: UUID, user: User) -> None:
    with write_transaction():
        batch = _locked(batch_id)
        has_rows_left = batch.launched < batch.total and batch.cancelled_at is None
        if not has_rows_left and batch.chore is None and not runs_of(batch_id).filter(status__in=UNFINISHED).exists():
            if batch.cancelled_at is None:
                raise Conflict("The batch has already finished.")
            return
        windows.set_size(_window(batch_id), 0)  # no row begins while the others are being cancelled
        audit.record(user, "batch.cancelled", batch_id, f"Cancelled the batch {batch.name}")
        _ask(batch, chore=Chore.CANCEL, cancelled_at=timezone.now())


def retry_failed(batch_id: UUID, user: User) -> None:
    """Each run that has failed by now goes on from the node that failed, once."""
    with write_transaction():
        batch = _locked(batch_id)
        if batch.chore == Chore.CANCEL:
            raise Conflict("The batch is being cancelled. Try again when that is done.")
        if batch.chore == Chore.RETRY:
            return
        if not runs_of(batch_id).filter(status=RunStatus.FAILED).exists():
            raise Conflict("No row of this batch has failed.")
        audit.record(user, "batch.retried", batch_id, f"Retried the failed rows of {batch.name}")
        _ask(batch, chore=Chore.RETRY, retry_asked_at=timezone.now(), retried_up_to=0)


def _ask(batch: Batch, **columns: Any) -> None:
    Batch.objects.filter(pk=batch.pk).update(**columns)
    transitions.announce_runs()
    after_commit(waits.sweep_wanted.set)


def do_chores() -> float:
    """For the sweep: a chunk of each batch's runs at a time, so that no other work queues for long."""
    chores = list(Batch.objects.filter(chore__isnull=False).values_list("pk", flat=True))
    for batch_id in chores:
        _isolated(_do_some, batch_id)
    return _BUSY_PAUSE if chores else sweep.INTERVAL


def _do_some(batch_id: UUID) -> None:
    with write_transaction():
        batch = _locked(batch_id)
        if batch.chore == Chore.CANCEL:
            _cancel_some(batch)
        elif batch.chore == Chore.RETRY:
            _retry_some(batch)


def _locked_chunk(runs: QuerySet[Run]) -> list[Run]:
    return list(runs.select_for_update(no_key=True).defer("input_ref")[:CHUNK])


def _cancel_some(batch: Batch) -> None:
    # The last rows first: under a workflow's own limit, each run that ends would let one of them begin.
    if runs := _locked_chunk(runs_of(batch.pk).filter(status__in=UNFINISHED).order_by("-position")):
        interventions.stop_all(runs, RunStatus.CANCELLED, None)
    else:
        windows.set_size(_window(batch.pk), batch.concurrency)  # for rows that are retried
        _ask(batch, chore=None)


def _retry_some(batch: Batch) -> None:
    failed = runs_of(batch.pk).filter(
        status=RunStatus.FAILED, position__gt=batch.retried_up_to, finished_at__lte=batch.retry_asked_at
    )
    if runs := _locked_chunk(failed.order_by("position")):
        interventions.revive_all(runs)
        Batch.objects.filter(pk=batch.pk).update(retried_up_to=runs[-1].position)
    else:
        _ask(batch, chore=None)
