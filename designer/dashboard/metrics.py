"""Prometheus metrics. They come from the database, so any web process gives the whole cluster's."""

from collections import defaultdict
from collections.abc import Iterator
from time import time

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from designer.common.snapshots import read_snapshot
from designer.dashboard import rollups, tallies
from designer.dashboard.health import health
from designer.dashboard.review_figures import counts_of_open, open_reviews
from designer.dashboard.tallies import Tally
from designer.runs.models import RunStatus
from designer.workflows.models import Workflow

_BY_WORKFLOW = ["workflow_id", "workflow"]
_COUNTERS = {
    tallies.NODE_VISITS: ("node_visits", "Visits to a node that have ended.", "node"),
    tallies.NODE_FAILURES: ("node_failures", "Visits to a node that failed.", "node"),
    tallies.NODE_SECONDS: ("node_seconds", "Time that a node has worked, without its waits.", "node"),
    tallies.INPUT_TOKENS: ("input_tokens", "Tokens sent to a model.", "model"),
    tallies.OUTPUT_TOKENS: ("output_tokens", "Tokens received from a model.", "model"),
}


def _health() -> Iterator[Metric]:
    state = health()
    alive = [worker for worker in state["workers"] if worker["is_alive"]]
    gauges = {
        "workers": ("Workers that are alive.", len(alive)),
        "worker_load": ("Runs that workers are advancing.", sum(worker["load"] for worker in alive)),
        "worker_capacity": ("Runs that workers can advance at once.", sum(worker["capacity"] for worker in alive)),
        "queue_depth": ("Runs that wait for a worker.", state["queue_depth"]),
        "queue_age_seconds": ("Age of the oldest run that waits for its first turn.", state["queue_age_seconds"]),
        "runs_held_back": ("Runs that wait for room under a concurrency limit.", state["held_back"]),
        "sweep_lag_seconds": ("How late the latest delay or deadline is.", state["sweep_lag_seconds"]),
        "failed_notices": ("E-mails and channel messages that were given up on.", state["failed_notices"]),
        "redis_up": ("Whether Redis answers.", state["redis_answers"]),
    }
    for name, (meaning, value) in gauges.items():
        if value is not None:
            yield GaugeMetricFamily(f"stepwell_{name}", meaning, float(value))


def _runs() -> Iterator[Metric]:
    totals: dict[str, Tally] = defaultdict(dict)
    for id, _, tally in (*rollups.read(None, time()), *rollups.unfinished_runs(max(tallies.RANGES.values()).seconds)):
        tallies.add(totals[id], tally)
    labels = {str(id): [str(id), name] for id, name in Workflow.objects.values_list("pk", "name")}

    # A gauge, because Retry takes a run out of "failed".
    runs = GaugeMetricFamily("stepwell_runs", "Runs ever started, by status now.", labels=[*_BY_WORKFLOW, "status"])
    counters = {
        metric: CounterMetricFamily(f"stepwell_{name}", meaning, labels=[*_BY_WORKFLOW, label])
        for metric, (name, meaning, label) in _COUNTERS.items()
    }
    for id in totals.keys() & labels.keys():
        by_status = tallies.with_called(totals[id])[tallies.RUNS]
        for status in RunStatus.values:
            runs.add_metric([*labels[id], status], by_status.get(status, 0))
        for metric, family in counters.items():
            for key, number in totals[id].get(metric, {}).items():
                family.add_metric([*labels[id], key], number)
    yield from (runs, *counters.values())


def _reviews() -> Iterator[Metric]:
    counts = open_reviews().aggregate(**counts_of_open())
    yield GaugeMetricFamily("stepwell_reviews_open", "Reviews that wait for a decision.", counts["open"])
    yield GaugeMetricFamily(
        "stepwell_reviews_overdue", "Open reviews that have needed a reminder or an escalation.", counts["overdue"]
    )


class _Everything(Collector):
    def collect(self) -> list[Metric]:
        with read_snapshot():
            return [*_runs(), *_reviews(), *_health()]


def exposition() -> tuple[bytes, str]:
    """The text for a scrape, and its content type."""
    registry = CollectorRegistry()
    registry.register(_Everything())
    return generate_latest(registry), CONTENT_TYPE_LATEST
