"""Work on many things at once: how long it takes, and the longest that a small run takes meanwhile.

    python -m benchmarks.bulk [--size N] [--only PART] [--setup single|cluster]

Compare two sizes to see what grows faster than its input. Batches have `benchmarks.batch`.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from time import perf_counter
from typing import Any

from benchmarks.batch import DOUBLING, interactive_seconds
from benchmarks.deployed import deployed, parser_with_setup
from tests.support.deployments import Deployment
from tests.support.documents import document, node, setting
from tests.support.processes import eventually
from tests.support.remote import Remote, reply
from tests.support.reviewing import change_user, rows_of
from tests.triggers.helpers import add_trigger

PARTS = ("items", "reviews", "stopping", "triggers", "groups", "backup")
_PATIENCE = 3600
_PAGE = 500
_TRIGGERS_PER_WORKFLOW = 50

_ALL_DUE = """
from django.db.models.functions import Now
from designer.triggers.models import Trigger
Trigger.objects.filter(kind="schedule").update(next_at=Now())
"""
_ADD_PEOPLE = """
from designer.accounts.models import User
people = User.objects.bulk_create(User(username=f"person{{n}}", role="reviewer") for n in range({count}))
result = [user.pk for user in people]
"""
_COUNT_RUNS = "from designer.runs.models import Run; result = Run.objects.filter(root_id__isnull=False).count()"


def _for_each(step: dict[str, Any], port: str = "out", beside: str = "", **others: Any) -> dict[str, Any]:
    inside = {name: {**each, "parent": "loop"} for name, each in {"step": step, "result": node("output")}.items()}
    paths = f"start > loop > done; loop:item > step:{port} > result; {beside}"
    return document(paths, loop=node("for_each"), **inside, **others)


class Bulk:
    def __init__(self, stepwell: Any, size: int) -> None:
        self.stepwell, self.client, self.size = stepwell, stepwell.admin, size
        self.small = stepwell.designer.publish(DOUBLING)
        self.client.timeout = stepwell.designer.timeout = _PATIENCE

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        done = Event()
        with ThreadPoolExecutor(1) as pool:
            small_runs = pool.submit(
                interactive_seconds, self.stepwell.designer, self.small, lambda runs: not (runs and done.is_set())
            )
            began = perf_counter()
            try:
                yield
            finally:
                seconds = perf_counter() - began
                done.set()
        print(f"{name:<54}{seconds:8.2f} s{max(small_runs.result()):8.2f} s", flush=True)

    def until(self, path: str, is_there: Callable[[Any], object]) -> Any:
        return eventually(lambda: is_there(found := self.client.read(path)) and found, _PATIENCE, 0.25)

    def finish(self, run: dict[str, Any], outputs: list[Any]) -> None:
        ended = self.until(f"/api/runs/{run['id']}/", lambda now: now["finished_at"])
        assert ended["outputs"] == [outputs], ended["error"]

    def until_items_are(self, run: dict[str, Any], status: str, count: int) -> None:
        visit = next(each["visit"] for each in self.client.events(run, "request_info") if each["node"] == "loop")
        self.until(f"/api/runs/{run['id']}/children/?visit={visit}", lambda page: page["counts"] == {status: count})

    def ask(self, graph: dict[str, Any], count: int) -> Any:
        run = self.client.run(graph, list(range(count)))
        self.until_items_are(run, "waiting", count)
        return run

    def items(self) -> None:
        adding, items = setting(more="{{ input.n + 1 }}"), [{"n": n} for n in range(self.size)]
        called = self.client.publish(document("start > step > done", step=adding))
        for name, step in {"a set node": adding, "a sub-workflow": node("subworkflow", workflow=called)}.items():
            with self.timed(f"For each of {self.size:,} items with {name}"):
                self.finish(self.client.run(_for_each(step), items), [{**n, "more": n["n"] + 1} for n in items])

    def reviews(self) -> None:
        with self.timed(f"For each opens {self.size:,} reviews"):
            run = self.ask(_for_each(node("review"), "approve"), self.size)
        with self.timed("  they are decided in bulk, and the run ends"):
            path = f"/api/reviews/?status=open&workflow={run['workflow']}&limit={_PAGE}"
            while found := self.client.read(path)["results"]:
                chosen = [{"id": review["id"], "revision": 1} for review in found]
                self.client.expect(200, "POST", "/api/reviews/decisions/", {"outcome": "approve", "reviews": chosen})
            self.finish(run, list(range(self.size)))
        with self.timed("  they are exported"):
            exported = self.client.get(f"/api/reviews/export/?workflow={run['workflow']}").content
        assert [row["outcome"] for row in rows_of(exported)] == ["approve"] * self.size

    def stopping(self) -> None:
        with Remote() as remote:
            remote.script("/", reply(status=400), reply())
            beside = {"gate": node("review"), "call": node("http", url=remote.url)}
            graph = _for_each(node("review", people=["colleague"]), "approve", "start > gate:approve > call", **beside)
            run = self.ask(graph, self.size)
            with self.timed(f"A run with {self.size:,} items in review fails"):
                self.client.decide(self.client.reviews(run)[0])
                self.until_items_are(run, "failed", self.size)
            with self.timed("  it is retried, until they all wait again"):
                self.client.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
                self.until_items_are(run, "waiting", self.size)
        with self.timed("  their only reviewer is deactivated"):
            change_user(self.stepwell, self.stepwell.colleague, is_active=False)
        with self.timed("  it is cancelled"):
            self.client.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
            self.until_items_are(run, "cancelled", self.size)

    def triggers(self) -> None:
        count, order = self.size // 10, {"id": "a", "total": 1}
        hook = add_trigger(self.client, self.small, "webhook", returns_output=True, runs_per_minute=100_000)
        with self.timed(f"{count:,} calls to a webhook, each answered in turn"):
            for _ in range(count):
                assert self.client.expect(200, "POST", hook["path"], order)["outputs"][0]["doubled"] == 2
        for number in range(count):
            if number % _TRIGGERS_PER_WORKFLOW == 0:
                workflow = self.client.publish(DOUBLING)
            add_trigger(self.client, workflow, "schedule", cron="0 0 29 2 *", input=order)
        with self.timed(f"{count:,} schedules come due at once"):
            self.stepwell.python(_ALL_DUE)
            self.until("/api/dashboard/health/", lambda now: not now["sweep_lag_seconds"] + now["queue_depth"])

    def groups(self) -> None:
        count = self.size // 10
        people = self.stepwell.python(_ADD_PEOPLE.format(count=count))
        self.ask(_for_each(node("review", people=["person{{ input }}"]), "approve"), count)
        with self.timed(f"{count:,} people, each with a review, join a group"):
            group = self.client.expect(201, "POST", "/api/groups/", {"name": "Staff", "members": people})
        assert len(group["members"]) == count
        with self.timed("  and leave it"):
            assert self.client.expect(200, "PUT", f"/api/groups/{group['id']}/", {"members": []})["members"] == []

    def backup(self) -> None:
        file, stored = self.stepwell.folder / "backup.zip", self.stepwell.python(_COUNT_RUNS)
        with self.timed(f"Backup, with {stored:,} child runs"):
            self.stepwell.manage("backup", file, check=True)
        copy = Deployment(self.stepwell.folder / "copy")
        with self.timed("  it is restored, to SQLite"):
            copy.manage("restore", file, check=True)
        assert copy.python(_COUNT_RUNS) == stored


def main() -> None:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    options = parser.parse_args()
    with deployed(options.setup) as stepwell, stepwell.expecting_no_traceback():
        bulk = Bulk(stepwell, options.size)
        print(f"{'':<54}{'all':>10}{'small run':>10}")
        for part in options.only or PARTS:
            getattr(bulk, part)()


if __name__ == "__main__":
    main()
