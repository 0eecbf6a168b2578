"""The dashboard's figures for one time range. Runs count at the time they started; tests of drafts never do."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from heapq import nlargest
from time import time
from typing import Any
from uuid import UUID

from designer.common.snapshots import read_snapshot
from designer.dashboard import controls, rollups, tallies
from designer.dashboard.review_figures import review_figures
from designer.dashboard.tallies import RANGES, Tally
from designer.runs.models import RunStatus
from designer.workflows.models import Workflow

_TOP_NODES = 8

Row = dict[str, Any]


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def figures(range_name: str, workflow: UUID | None) -> Row:
    span, now = RANGES[range_name], time()
    starts = span.starts(now)
    by_workflow: dict[str, Tally] = defaultdict(dict)
    by_start: dict[int, dict[str, float]] = {start: {} for start in starts}
    overall: Tally = {}

    def as_listed(tally: Tally) -> Tally:
        return tallies.with_called(tally) if workflow else tally

    with read_snapshot():
        named = Workflow.objects.filter(**{"pk": workflow} if workflow else {})
        names = {str(id): name for id, name in named.values_list("pk", "name")}
        going_on = [entry for entry in rollups.unfinished_runs(span.seconds) if entry.workflow_id in names]
        for id, at, tally in (*rollups.read(span, now), *going_on):
            if id in names and at >= starts[0]:
                tallies.add(by_workflow[id], tally)
                # Another process's clock may be ahead of this one's.
                stretch = by_start[min(span.start_of(at), starts[-1])]
                tallies.add_numbers(stretch, as_listed(tally).get(tallies.RUNS, {}))
        reviews = review_figures(by_workflow, names)
        held = controls.of_workflows()
        live = named.filter(published__isnull=False, archived_at=None).values_list("pk", flat=True)
        listed = {*map(str, live), *by_workflow}
    unfinished = tallies.summed(as_listed(entry.tally).get(tallies.RUNS, {}) for entry in going_on)
    rows, with_failures = [], 0
    for id in listed:
        own = _run_figures(tallies.with_called(by_workflow[id]))
        rows.append({"id": id, "name": names[id], **own, **held.get(id, controls.NONE)})
        tallies.add(overall, counted := as_listed(by_workflow[id]))
        with_failures += counted.get(tallies.RUNS, {}).get(RunStatus.FAILED, 0) > 0
    nodes = _nodes(by_workflow, names)
    return {
        "since": _moment(starts[0]),
        "step_seconds": span.seconds,
        **_run_figures(overall),
        "workflows_with_failures": with_failures,
        "unfinished": _by_status(unfinished),
        "series": [{"start": _moment(start), "runs": _by_status(runs)} for start, runs in by_start.items()],
        "workflows": sorted(rows, key=lambda row: (-sum(row["runs"].values()), row["name"], row["id"])),
        "slowest_nodes": _with_node_names(nlargest(_TOP_NODES, nodes, key=lambda node: node["mean_seconds"])),
        "failing_nodes": _with_node_names(
            nlargest(_TOP_NODES, (node for node in nodes if node["failures"]), key=lambda node: node["failures"])
        ),
        "tokens": _tokens(by_workflow, names),
        "reviews": reviews,
    }


def _by_status(runs: Mapping[str, float]) -> dict[str, int]:
    return {status: int(runs.get(status, 0)) for status in RunStatus.values}


def _run_figures(tally: Tally) -> Row:
    runs, durations = _by_status(tally.get(tallies.RUNS, {})), tally.get(tallies.DURATIONS, {})
    judged = runs[RunStatus.SUCCEEDED] + runs[RunStatus.FAILED]
    return {
        "runs": runs,
        "success_rate": runs[RunStatus.SUCCEEDED] / judged if judged else None,
        "p50_seconds": tallies.percentile(durations, 0.5),
        "p95_seconds": tallies.percentile(durations, 0.95),
    }


def _nodes(by_workflow: Mapping[str, Tally], names: Mapping[str, str]) -> list[Row]:
    return [
        {
            "workflow": id,
            "workflow_name": names[id],
            "node": node,
            "visits": visits,
            "failures": tally.get(tallies.NODE_FAILURES, {}).get(node, 0),
            "mean_seconds": tally[tallies.NODE_SECONDS][node] / visits,
        }
        for id, tally in by_workflow.items()
        for node, visits in tally.get(tallies.NODE_VISITS, {}).items()
    ]


def _with_node_names(rows: list[Row]) -> list[Row]:
    published = Workflow.objects.filter(pk__in={row["workflow"] for row in rows}, published__isnull=False)
    names = {
        (str(id), node["id"]): node.get("name")
        for id, document in published.values_list("pk", "published__document")
        for node in document["nodes"]
    }
    return [{**row, "name": names.get((row["workflow"], row["node"])) or row["node"]} for row in rows]


def _tokens(by_workflow: Mapping[str, Tally], names: Mapping[str, str]) -> list[Row]:
    rows: list[Row] = [
        {
            "workflow": id,
            "workflow_name": names[id],
            "model": model,
            "input_tokens": count,
            "output_tokens": tally[tallies.OUTPUT_TOKENS][model],
        }
        for id, tally in by_workflow.items()
        for model, count in tally.get(tallies.INPUT_TOKENS, {}).items()
    ]
    return sorted(rows, key=lambda row: -row["input_tokens"] - row["output_tokens"])
