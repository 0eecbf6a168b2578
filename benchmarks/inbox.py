"""The inbox's speed, with every answer checked. Exits with 1 if a figure misses its limit.

    python -m benchmarks.inbox [--stored N] [--open N] [--setup single|cluster]

The stored reviews, each with its own run, are written straight to the database. Nine in ten belong to one group;
a person outside it, who has only the oldest few, is the worst case for a list.
"""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.client import Client, events_until
from tests.support.deployments import Deployment
from tests.support.documents import approval
from tests.support.processes import eventually
from tests.support.reviewing import staff
from tests.triggers.helpers import batch_when, order_rows, orders, results_of, upload

BULK = 500
_SAMPLES = 51
_RARE = 60

_STORE = """
from datetime import timedelta
from uuid import uuid4
from django.contrib.auth.models import Group
from django.db import connection
from django.utils import timezone
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.statements import insert_rows
from designer.reviews.assignments import Assignment
from designer.reviews.models import Decision, Review
from designer.runs.models import Run

template, clerk = Review.objects.get(run={run!r}), User.objects.get(username="clerk")
most, some = (Assignment().plus(groups=[Group.objects.get(name=name)]).store() for name in ("Accounts", "Managers"))
rare = Assignment().plus([User.objects.get(username="colleague")]).store()
began = timezone.now() - timedelta(minutes={stored})
for start in range(0, {stored}, 2000):
    rows = []
    for n in range(start, min(start + 2000, {stored})):
        at, is_open = began + timedelta(minutes=n), n >= {stored} - {open}
        is_rare = n < {rare} or 0 <= n - ({stored} - {open}) < {rare}
        run = Run(workflow_id=template.workflow_id, version_id=template.run.version_id, input_ref="null", created_at=at)
        run.status = "waiting" if is_open else "succeeded"
        review = Review(
            id=uuid4(), run=run, workflow_id=run.workflow_id, node="check", created_at=at, title=f"Pay invoice {{n}}?",
            assignment=rare if is_rare else most if n % 10 else some, outcomes=template.outcomes, editable=None,
            priority=("low", "normal", "high", "urgent")[n % 4], due_at=at + timedelta(days=400) if n % 3 else None,
            data={{"invoice": n, "note": "Paper and toner. " * 30}}, search_text=f"pay invoice {{n}} paper and toner",
        )
        review.rank()
        rows += [run, review]
        if not is_open:
            review.status, review.outcome, review.decided_by, review.closed_at = "decided", "approve", clerk, at
            rows.append(Decision(review=review, user=clerk, revision=1, outcome="approve", changes=[]))
    with write_transaction():
        insert_rows(rows)
if connection.vendor == "postgresql":  # as autovacuum would have, while they built up
    connection.cursor().execute("VACUUM ANALYZE")
"""


class Figure(NamedTuple):
    name: str
    milliseconds: float
    limit: float | None = None


def since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)


def decision_to_event(deployment: Deployment) -> Iterator[Figure]:
    designer, reviewer = deployment.designer, deployment.reviewer
    workflow, samples = designer.publish(approval()), []
    for number in range(_SAMPLES):
        run = designer.start(workflow, number)
        (review,) = reviewer.reviews(run)
        with designer.socket(f"/ws/runs/{run['id']}/") as socket:
            events_until(socket, "waiting")
            began = time.perf_counter()
            reviewer.decide(review, revision=1)
            while not any(event["node"] == "done" for event in json.loads(socket.recv(30))["events"]):
                pass
            samples.append(since(began))
        if designer.settle(run)["outputs"] != [number]:
            raise RuntimeError("A run gave the wrong output.")
    yield Figure("Decision to the next node's event, p50", statistics.median(samples), 20)


def median_of_reading(client: Client, path: str, rows: int | None = None) -> float:
    samples = []
    for _ in range(_SAMPLES):
        began = time.perf_counter()
        reply = client.read(path)
        samples.append(since(began))
        if rows is not None and len(reply["results"]) != rows:
            raise RuntimeError(f"{path} gave {len(reply['results'])} reviews, not {rows}.")
    return statistics.median(samples)


def first_pages(deployment: Deployment) -> Iterator[Figure]:
    readers = {"group member": staff(deployment).clerk, "outsider": deployment.colleague}
    for who, client in readers.items():
        for query in ("view=todo", "view=todo&sort=due", "view=todo&sort=priority", "view=done"):
            yield Figure(f"First page, {who}, {query}", median_of_reading(client, f"/api/reviews/?{query}", 50), 50)
        yield Figure(f"Counts, {who}", median_of_reading(client, "/api/reviews/count/"), 50)
    yield Figure("First page, admin, view=all", median_of_reading(deployment.admin, "/api/reviews/?view=all", 50), 50)
    no_match = "/api/reviews/?view=done&search=staples"
    yield Figure(
        "A search of all done reviews that finds none", median_of_reading(readers["group member"], no_match, 0)
    )


def bulk_decision(deployment: Deployment) -> Iterator[Figure]:
    designer, reviewer = deployment.designer, deployment.reviewer
    workflow = designer.publish(orders("start > check:approve > done", check={"kind": "review"}))
    batch = upload(designer, workflow, order_rows(BULK).encode())
    table = f"/api/reviews/table/?view=todo&workflow={workflow}&limit={BULK}"
    eventually(lambda: len(reviewer.read(table)["results"]) == BULK, timeout=300, interval=0.5)
    began = time.perf_counter()
    items = [{"id": row["id"], "revision": row["revision"]} for row in reviewer.read(table)["results"]]
    yield Figure(f"The table of {BULK} reviews", since(began))

    began = time.perf_counter()
    results = reviewer.expect(200, "POST", "/api/reviews/decisions/", {"outcome": "approve", "reviews": items})
    yield Figure(f"{BULK} bulk decisions accepted", since(began), 2000)
    batch_when(designer, batch, "finished", timeout=300, interval=0.1)
    yield Figure("Their runs finished", since(began), 5000)
    accepted = [each["status"] for each in results["results"]] == [201] * BULK
    if not accepted or [row["output.total"] for row in results_of(designer, batch)] != list(map(str, range(BULK))):
        raise RuntimeError("The bulk decision's results are wrong.")


def measure(deployment: Deployment, stored: int, open: int) -> Iterator[Figure]:
    staff(deployment)
    template = deployment.designer.run(approval(people=["admin"]))
    deployment.python(_STORE.format(run=template["id"], stored=stored, open=open, rare=_RARE))
    for part in (first_pages, decision_to_event, bulk_decision):
        yield from part(deployment)


def main() -> None:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--stored", type=int, default=100_000, help="reviews in the database")
    parser.add_argument("--open", type=int, default=10_000, help="how many of them are open")
    arguments = parser.parse_args()
    if not _RARE * 2 <= arguments.open <= arguments.stored - _RARE * 2:
        parser.error(f"At least {_RARE * 2} reviews must be open, and as many done.")
    missed = False
    with deployed(arguments.setup) as deployment:
        for name, milliseconds, limit in measure(deployment, arguments.stored, arguments.open):
            print(f"{name:<54}{milliseconds:8.1f} ms", f"(limit {limit:g})" if limit else "", flush=True)
            missed |= limit is not None and milliseconds > limit
    sys.exit(missed)


if __name__ == "__main__":
    main()
