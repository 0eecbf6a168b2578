"""A run's numbered events. Each is written as JSON once; the same line goes to the database and to sockets."""

from collections.abc import Iterable, Sequence
from time import time
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404

from designer.common import jsontext, live
from designer.common.database import after_commit
from designer.common.jsontext import Json
from designer.common.statements import Prepared, insert_rows
from designer.nodes.payload import Payload
from designer.runs import values
from designer.runs.models import EventPage, Run, RunStatus
from runtime import WorkflowRunState

_LINES_PER_PAGE = 500
_PAGES_PER_QUERY = 10
_BYTES_PER_READ = 2_000_000
_BYTES_PER_HINT = 500_000

_ENGINE_STATES = {
    RunStatus.QUEUED: WorkflowRunState.STARTED,
    RunStatus.RUNNING: WorkflowRunState.IN_PROGRESS,
    RunStatus.WAITING: WorkflowRunState.IDLE_WITH_PENDING_REQUESTS,
    RunStatus.SUCCEEDED: WorkflowRunState.IDLE,
    RunStatus.FAILED: WorkflowRunState.FAILED,
    RunStatus.CANCELLED: WorkflowRunState.CANCELLED,
}


def event(type: str, node: str | None = None, data: Json = None, **more: Json) -> str:
    """An event that has no number yet. `data` may be a payload; a large one is left out, with its size."""
    text = "null"
    if not isinstance(data, Payload):
        text = jsontext.dump(data)
    elif data.is_large:
        more.update(omitted_bytes=data.size, ref=data.ref)
    else:
        text = data.ref
    head = jsontext.dump({"type": type, "node": node, "at": round(time(), 4), **more})
    return f'{head[1:-1]},"data":{text}}}'


def status_event(status: RunStatus) -> str:
    return event("status", data={"status": status.value, "state": _ENGINE_STATES[status].value})


def closing_events(status: RunStatus, error: str | None, node: str | None) -> list[str]:
    """Of a run that ends or pauses."""
    failure = [] if error is None else [event("failed", node, {"message": error})]
    return [*failure, status_event(status)]


def topic(run_id: UUID) -> str:
    return f"run.{run_id.hex}"


def append(run_id: UUID, last_seq: int, events: Sequence[str], status: str, output_refs: Sequence[str] = ()) -> None:
    """Number and store `events`, and publish them after the commit. The caller holds the run's row."""
    lines = [f'{{"seq":{seq},{text}' for seq, text in enumerate(events, last_seq + 1)]
    for start in range(0, len(lines), _LINES_PER_PAGE):
        page = lines[start : start + _LINES_PER_PAGE]
        row = EventPage(
            run_id=run_id,
            first_seq=last_seq + start + 1,
            last_seq=last_seq + start + len(page),
            output_refs="" if start else "\n".join(output_refs),
            lines="\n".join(page),
        )
        insert_rows([row])
    if lines:
        text = ",".join(lines)
        hint = {"first": last_seq + 1, "last": last_seq + len(lines), "status": str(status)}
        after_commit(
            lambda: live.publish(topic(run_id), {**hint, "events": text if len(text) < _BYTES_PER_HINT else None})
        )


@Prepared
def _pages_after(run_id: UUID, seq: int) -> QuerySet[EventPage, tuple[int, str]]:
    pages = EventPage.objects.filter(run_id=run_id, last_seq__gt=seq).order_by("last_seq")
    return pages.values_list("first_seq", "lines")[:_PAGES_PER_QUERY]


def read(run_id: UUID, after: int, limit: int = 5000) -> list[str]:
    """Consecutive lines from `after + 1` on. Fewer than `limit` need not mean that there are no more."""
    lines: list[str] = []
    size = 0
    while True:
        pages = _pages_after(run_id, after + len(lines))
        for first_seq, text in pages:
            lines += text.split("\n")[max(after + 1 - first_seq, 0) :]
            size += len(text)
            if size > _BYTES_PER_READ or len(lines) >= limit:
                return lines[:limit]
        if len(pages) < _PAGES_PER_QUERY:
            return lines


def read_whole(run: Run, seq: int) -> dict[str, Any]:
    """One event, with its data however large."""
    lines = read(run.pk, seq - 1, 1) if seq else []
    if not lines:
        raise Http404
    found: dict[str, Any] = jsontext.load(lines[0])
    if found.pop("omitted_bytes", None):
        found["data"] = values.load(run.family_id, [Payload(found.pop("ref"))])[0].value
    return found


def _with_outputs() -> QuerySet[EventPage]:
    return EventPage.objects.exclude(output_refs="").order_by("run_id", "last_seq")


def _by_run(pages: Iterable[tuple[UUID, str]]) -> dict[UUID, list[Payload]]:
    found: dict[UUID, list[Payload]] = {}
    for run_id, refs in pages:
        found.setdefault(run_id, []).extend(map(Payload, refs.split("\n")))
    return found


def output_payloads(run_ids: list[UUID]) -> dict[UUID, list[Payload]]:
    """Each run's outputs in order. The large ones are not loaded."""
    return _by_run(_with_outputs().filter(run__in=run_ids).values_list("run_id", "output_refs"))


@Prepared
def _output_refs_in_group(group_id: int) -> QuerySet[EventPage, tuple[UUID, str]]:
    return _with_outputs().filter(run__in=Run.objects.filter(group_id=group_id)).values_list("run_id", "output_refs")


def output_payloads_of_group(group_id: int) -> dict[UUID, list[Payload]]:
    return _by_run(_output_refs_in_group(group_id))


@Prepared
def _output_refs(run_id: UUID) -> QuerySet[EventPage, str]:
    return _with_outputs().filter(run_id=run_id).values_list("output_refs", flat=True)


def outputs(run: Run) -> list[Json]:
    payloads = [Payload(ref) for refs in _output_refs(run.pk) for ref in refs.split("\n")]
    return [payload.value for payload in values.load(run.family_id, payloads)]


def publish_delta(run_id: UUID, delta: dict[str, Json]) -> None:
    live.publish(topic(run_id), {"delta": delta, "status": str(RunStatus.RUNNING)})
