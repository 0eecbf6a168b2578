"""The one transaction in which a worker stores a run's progress."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from designer.common.database import shared_write
from designer.common.statements import Prepared, insert_rows, update_row
from designer.nodes.pauses import Answer
from designer.nodes.payload import Payload
from designer.runs import events, hooks, leases, transitions, values, waits, windows
from designer.runs.models import ENDED, Checkpoint, Run, RunStatus


class LeaseLost(Exception):
    """The run was cancelled, or another worker has taken it."""


class Ending(NamedTuple):
    status: RunStatus
    error: str | None = None
    node: str | None = None


@dataclass
class Commit:
    """Everything since the last commit."""

    events: list[str] = field(default_factory=list)
    output_refs: list[str] = field(default_factory=list)
    large_values: list[Payload] = field(default_factory=list)
    new_waits: list[waits.NewWait] = field(default_factory=list)
    consumed: list[str] = field(default_factory=list)
    figures: list[hooks.NodeFigure] = field(default_factory=list)
    tokens: list[hooks.TokenCount] = field(default_factory=list)
    progressed: bool = False
    checkpoint: str | None = None
    replaces_checkpoints: bool = False
    calls_in_flight: dict[str, int] = field(default_factory=dict)
    awaits_answers: bool = False
    ending: Ending | None = None


@Prepared
def _locked_at_fence(run_id: UUID, fence: int) -> QuerySet[Run, UUID]:
    return Run.objects.select_for_update(no_key=True).filter(id=run_id, fence=fence).values_list("id", flat=True)


def store(run: Run, commit: Commit) -> dict[str, Answer]:
    """Give the answers that are waiting. A run that has some does not pause: it keeps its lease."""
    stored, answers = shared_write(lambda: _store(copy(run), commit))
    vars(run).update(vars(stored))
    return answers


def _store(run: Run, commit: Commit) -> tuple[Run, dict[str, Answer]]:
    ending, answers = commit.ending, {}
    if run.parent_id is not None and ending is not None and ending.status in ENDED:
        transitions.lock_run(run.parent_id)
    if commit.awaits_answers or commit.consumed:
        # With the row locked, an answer is either seen here or comes later and finds the run paused.
        if not _locked_at_fence(run.pk, run.fence):
            raise LeaseLost
        answers = _settle_waits(run, commit)
        if answers and ending is not None and ending.status == RunStatus.WAITING:
            ending = None
    lines = commit.events + (events.closing_events(*ending) if ending else [])
    columns = {"last_seq": run.last_seq + len(lines), **_columns(run, commit, ending)}
    if not update_row(Run, {"id": run.pk, "fence": run.fence}, columns):
        raise LeaseLost
    values.store(run.family_id, commit.large_values)
    if commit.replaces_checkpoints:
        Checkpoint.objects.filter(run_id=run.pk).delete()
    if commit.checkpoint is not None:
        insert_rows([Checkpoint(run_id=run.pk, entries=commit.checkpoint)])
    events.append(run.pk, run.last_seq, lines, run.status, commit.output_refs)
    if commit.figures or commit.tokens:
        for hook in hooks.measured:
            hook(run, commit.figures, commit.tokens)
    if run.status == RunStatus.FAILED:
        waits.close_all([run], RunStatus.FAILED)
    if ending is not None:
        transitions.became_idle(run)
        if run.window is not None:
            windows.admit(run.window)
    run.last_seq += len(lines)
    return run, answers


def _settle_waits(run: Run, commit: Commit) -> dict[str, Answer]:
    if commit.consumed:
        waits.consume(commit.consumed)
    if commit.new_waits:
        waits.open_all(run, commit.new_waits)
    return waits.answers_for(run.pk) if commit.awaits_answers else {}


def _columns(run: Run, commit: Commit, ending: Ending | None) -> dict[str, Any]:
    columns: dict[str, Any] = {"strikes": 0, "resends": 0} if commit.progressed else {}
    if commit.tokens:
        run.input_tokens += sum(count.input_tokens for count in commit.tokens)
        run.output_tokens += sum(count.output_tokens for count in commit.tokens)
        columns.update(input_tokens=run.input_tokens, output_tokens=run.output_tokens)
    if ending is None:
        return {**columns, **leases.renewed_fields(), "calls_in_flight": commit.calls_in_flight}
    return {**columns, **transitions.idle_fields(run, *ending)}
