"""A batch's rows with their outcomes, in the file's order."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from designer.common.jsontext import Json
from designer.common.links import absolute_url
from designer.nodes.payload import Payload
from designer.runs import events
from designer.runs.models import LargeValue, Run
from designer.triggers import batches
from designer.triggers.models import Batch

_PAGE = 500
_BYTES_AT_ONCE = 10_000_000
_MAX_OUTPUT_COLUMNS = 200


class Outcome(NamedTuple):
    row: int
    status: str
    input: dict[str, Json]
    error: str | None = None
    outputs: Sequence[Json] = ()
    run: UUID | None = None


def _in_loads(runs: list[Run]) -> Iterator[list[tuple[Run, list[Payload]]]]:
    """Each run with its input and outputs, in groups whose large values fit in memory together."""
    outputs = events.output_payloads([run.pk for run in runs])
    load: list[tuple[Run, list[Payload]]] = []
    size = 0
    for run in runs:
        payloads = [Payload(run.input_ref), *outputs.pop(run.pk, [])]
        load.append((run, payloads))
        size += sum(payload.size for payload in payloads)
        if size > _BYTES_AT_ONCE or run is runs[-1]:
            yield load
            load, size = [], 0


def _fetch_large(load: list[tuple[Run, list[Payload]]]) -> None:
    if missing := [(run.pk, payload) for run, payloads in load for payload in payloads if payload.is_large]:
        rows = LargeValue.objects.filter(run__in={id for id, _ in missing}, ref__in={each.ref for _, each in missing})
        texts = dict(rows.values_list("ref", "text"))
        for _, payload in missing:
            payload.text = texts[payload.ref]


def _of_runs(batch: Batch, before: float) -> Iterator[Outcome]:
    runs, last = batches.runs_of(batch.pk).only("position", "status", "error", "input_ref").order_by("position"), 0
    while page := [run for run in runs.filter(position__gt=last)[:_PAGE] if run.position < before]:
        for load in _in_loads(page):
            _fetch_large(load)
            for run, (input, *outputs) in load:
                yield Outcome(run.position, run.status, input.value, run.error, [o.value for o in outputs], run.pk)
        last = page[-1].position


def _outcomes(batch: Batch) -> Iterator[Outcome]:
    # Read before the runs: a row that becomes a run meanwhile is then listed once, as it was.
    status = "cancelled" if batch.cancelled_at else "queued"
    pending = [Outcome(row, status, input) for chunk in batch.pending.order_by("pk") for row, input in chunk.rows]
    skipped = (Outcome(row, "skipped", input, why) for row, input, why in batch.skipped_rows)
    launched = _of_runs(batch, pending[0].row if pending else float("inf"))
    return heapq.merge(launched, pending, skipped, key=lambda outcome: outcome.row)


def _output_cells(outputs: Sequence[Json]) -> dict[str, Json]:
    if not outputs:
        return {}
    if len(outputs) == 1 and isinstance(outputs[0], dict) and 0 < len(outputs[0]) <= _MAX_OUTPUT_COLUMNS:
        return {f"output.{key}": value for key, value in outputs[0].items()}
    return {"output": outputs[0] if len(outputs) == 1 else list(outputs)}


def table(batch: Batch) -> Iterator[list[Json]]:
    """A header, then a line for each row. It reads the runs twice, so that it never holds all their outputs."""
    spread: dict[str, None] = {}
    for outcome in _outcomes(batch):
        if len(spread) < _MAX_OUTPUT_COLUMNS:
            spread |= dict.fromkeys(_output_cells(outcome.outputs))
    spread.pop("output", None)
    yield ["run.row", *batch.inputs, "run.status", "run.error", *spread, "output", "run.url"]
    for outcome in _outcomes(batch):
        cells = _output_cells(outcome.outputs)
        if not cells.keys() <= {*spread, "output"}:  # it ended after the header was written
            cells = {"output": outcome.outputs[0]}
        yield [
            outcome.row,
            *(outcome.input.get(name) for name in batch.inputs),
            outcome.status,
            outcome.error,
            *(cells.get(name) for name in (*spread, "output")),
            outcome.run and absolute_url(f"/runs/{outcome.run}"),
        ]
