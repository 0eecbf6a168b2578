"""How long the dashboard's data takes with 1,000,000 runs stored. Exits with 1 if a range takes over 300 ms.

    python -m benchmarks.dashboard [--runs N] [--workflows N] [--setup single|cluster]

A load is the two requests that the page makes, one after the other. Each range's counts are first checked against
the runs table.
"""

import statistics
import sys
import time
from itertools import cycle, islice

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.client import Client
from tests.support.deployments import Cluster, Deployment, SingleProcess
from tests.support.documents import document, setting

LIMIT_MS = 300
_LOADS = 20
_RANGES = ("1h", "24h", "7d", "30d", "90d")
_NAMES = ["Support triage", "Invoice approval", "Refunds", "Lead scoring", "Contract check", "Vendor onboarding"]
_STEPS = ["fetch_record", "extract_fields", "classify", "look_up_policy", "draft_reply", "update_crm", "notify", "file"]
_COUNT = """
from django.db.models import Count
from designer.runs.models import Run
result = dict(Run.objects.filter(created_at__gte={since!r}).values_list("status").annotate(Count("status")))
"""


def fill(deployment: SingleProcess | Cluster, runs: int, workflows: int) -> None:
    steps = {step: {**setting(), "name": step.replace("_", " ").capitalize()} for step in _STEPS}
    drawn = document(f"start > {' > '.join(_STEPS)} > done", **steps)
    for number, name in enumerate(islice(cycle(_NAMES), workflows)):
        lap = number // len(_NAMES)
        deployment.designer.publish({**drawn, "name": f"{name} {lap + 1}" if lap else name})
    deployment.kill()  # its sweep would fold the reviews before all of them are there
    deployment.python(f"from benchmarks.dashboard_data import seed; seed({runs})")
    deployment.start()


def check(deployment: Deployment, range_name: str) -> int:
    figures = deployment.viewer.read(f"/api/dashboard/?range={range_name}")
    shown = {status: count for status, count in figures["runs"].items() if count}
    stored = deployment.python(_COUNT.format(since=figures["since"]))
    if shown != stored:
        raise RuntimeError(f"The dashboard shows {shown} for {range_name}, but the table has {stored}.")
    return sum(shown.values())


def load_ms(client: Client, range_name: str) -> float:
    began = time.perf_counter()
    client.read(f"/api/dashboard/?range={range_name}")
    client.read("/api/dashboard/health/")
    return (time.perf_counter() - began) * 1000


def main() -> int:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--workflows", type=int, default=50)
    options = parser.parse_args()
    with deployed(options.setup) as deployment:
        fill(deployment, options.runs, options.workflows)
        print(f"{'range':6}{'runs':>10}{'p50 ms':>9}{'p95 ms':>9}")
        worst = 0.0
        for range_name in _RANGES:
            runs = check(deployment, range_name)
            times = [load_ms(deployment.viewer, range_name) for _ in range(_LOADS)]
            p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
            print(f"{range_name:6}{runs:>10,}{statistics.median(times):>9.0f}{p95:>9.0f}")
            worst = max(worst, p95)
    return int(worst > LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
