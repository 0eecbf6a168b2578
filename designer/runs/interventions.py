"""Stop or revive locked runs from outside their workers: one, or many of one family or batch.

Many take few statements, because SQLite's other writers wait meanwhile.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import F

from designer.runs import events, hooks, transitions, waits, windows
from designer.runs.models import Run, RunStatus

_OUTCOME_UNKNOWN = "Outcome unknown: the run was stopped while this call was in flight, so it may have taken effect."
_CHUNK = 1000


def _chunks(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """The runs of each can take the same update."""
    alike = defaultdict(list)
    for run in runs:
        alike[run.window, len(run.calls_in_flight)].append(run)
    for own in alike.values():
        yield from (own[start : start + _CHUNK] for start in range(0, len(own), _CHUNK))


def _interrupted_calls(run: Run) -> list[str]:
    return [
        events.event("executor_failed", node, {"message": _OUTCOME_UNKNOWN, "outcome": "unknown"}, visit=visit)
        for node, visit in run.calls_in_flight.items()
    ]


def stop(run: Run, status: RunStatus, error: str | None = None) -> None:
    stop_all([run], status, error)
    if run.window is not None:
        windows.admit(run.window)


def stop_all(runs: Sequence[Run], status: RunStatus, error: str | None) -> None:
    """The new fence refuses their workers' next commits. The sweep gives their places in a window to others."""
    for chunk in _chunks(runs):
        for run in chunk:
            closing = [*_interrupted_calls(run), *events.closing_events(status, error, None)]
            events.append(run.pk, run.last_seq, closing, status)
            columns = transitions.idle_fields(run, status, error, None)
        Run.objects.filter(pk__in=[run.pk for run in chunk]).update(
            **columns, fence=F("fence") + 1, last_seq=F("last_seq") + len(closing)
        )
        waits.close_all(chunk, status)
        for run in chunk:
            transitions.became_idle(run)


def revive_all(runs: Sequence[Run]) -> None:
    """Queue failed runs again."""
    queued = [events.status_event(RunStatus.QUEUED)]
    for chunk in _chunks(runs):
        for run in chunk:
            for hook in hooks.retried:
                hook(run)
            events.append(run.pk, run.last_seq, queued, RunStatus.QUEUED)
            run.status, run.retries = RunStatus.QUEUED, run.retries + 1
        Run.objects.filter(pk__in=[run.pk for run in chunk]).update(
            **transitions.queued_fields(chunk[0].window),
            **dict.fromkeys(["error", "failed_node", "finished_at"]),
            strikes=0,
            retries=F("retries") + 1,
            last_seq=F("last_seq") + 1,
        )
        waits.reopen_all(chunk)
        transitions.became_queued(chunk)
