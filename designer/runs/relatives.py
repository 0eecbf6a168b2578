"""Stop or revive many locked runs of one family or batch in a few statements: SQLite's other writers wait meanwhile.

A handler is told of all their waits at once, along with any one of the runs.
"""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db.models import F

from designer.runs import control, events, hooks, transitions, waits
from designer.runs.models import Run, RunStatus, Wait, WaitState

_CHUNK = 1000


def _chunks(runs: list[Run]) -> Iterator[list[Run]]:
    """The runs of each share a window."""
    by_window = defaultdict(list)
    for run in runs:
        by_window[run.window].append(run)
    for own in by_window.values():
        yield from (own[start : start + _CHUNK] for start in range(0, len(own), _CHUNK))


def _move_waits(runs: list[Run], before: WaitState, after: WaitState) -> list[tuple[waits.WaitHandler, list[UUID]]]:
    moving = Wait.objects.filter(run__in=[run.pk for run in runs], state=before)
    by_kind = defaultdict(list)
    for kind, id in moving.values_list("kind", "pk"):
        by_kind[kind].append(id)
    moving.update(state=after)
    return [(waits.handlers[kind], ids) for kind, ids in by_kind.items()]


def stop_all(runs: list[Run], status: RunStatus, error: str | None) -> None:
    """As `control.stop` does for one, but the sweep gives their places in a window to others."""
    calling, others = [run for run in runs if run.calls_in_flight], [run for run in runs if not run.calls_in_flight]
    for run in calling:
        control.stop(run, status, error, admit=False)
    closing = [events.status_event(status)] if error is None else events.failure_events(error, None)
    for chunk in _chunks(others):
        for run in chunk:
            columns = transitions.idle_fields(run, status, error, None)
            events.append(run.pk, run.last_seq, closing, status)
        Run.objects.filter(pk__in=[run.pk for run in chunk]).update(
            **columns, fence=F("fence") + 1, last_seq=F("last_seq") + len(closing)
        )
        for handler, wait_ids in _move_waits(chunk, WaitState.OPEN, WaitState.CLOSED):
            handler.closed(chunk[0], wait_ids, status)
        for run in chunk:
            transitions.became_idle(run, admit=False)


def revive_all(runs: list[Run]) -> None:
    """As `control.revive` does for one."""
    queued = [events.status_event(RunStatus.QUEUED)]
    for chunk in _chunks(runs):
        for run in chunk:
            for hook in hooks.retried:
                hook(run)
            events.append(run.pk, run.last_seq, queued, RunStatus.QUEUED)
        Run.objects.filter(pk__in=[run.pk for run in chunk]).update(
            **transitions.queued_fields(chunk[0].window),
            **dict.fromkeys(["error", "failed_node", "finished_at"]),
            strikes=0,
            retries=F("retries") + 1,
            last_seq=F("last_seq") + 1,
        )
        for handler, wait_ids in _move_waits(chunk, WaitState.CLOSED, WaitState.OPEN):
            handler.reopened(chunk[0], wait_ids)
        for run in chunk[:1] if chunk[0].window else chunk:
            transitions.became_queued(run)
