"""How the server behaves at size: slow models, many waiting runs, long runs, large messages, more workers.

    python -m benchmarks.scale [models] [waiting] [steps] [messages] [workers]

Linux only. `workers` starts PostgreSQL and Redis as the tests do.
"""

import json
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from benchmarks.product_parts.stepwell import adding_chain
from benchmarks.product_parts.system import resident_megabytes
from tests.nodes.helpers import connect
from tests.support.deployments import Cluster, SingleProcess
from tests.support.documents import document, node, setting, switch, through
from tests.support.remote import Remote, reply
from tests.support.services import Postgres, Redis

_STORED_TEXT = {"runs_eventpage": "lines", "runs_checkpoint": "entries", "runs_largevalue": "text"}

# Copies of one waiting run, each with its wait and checkpoint.
_COPY_A_WAITING_RUN = """
from uuid import uuid4
from designer.common.database import write_transaction
from designer.common.statements import insert_rows
from designer.runs.models import Checkpoint, Run, Wait
run, wait, checkpoint = Run.objects.get(status="waiting"), Wait.objects.get(), Checkpoint.objects.get()
with write_transaction():
    for _ in range(99_999):
        run.pk = wait.run_id = checkpoint.run_id = uuid4()
        wait.pk = uuid4()
        for row in (run, wait, checkpoint):
            insert_rows([row])
"""


@contextmanager
def one_process() -> Iterator[Any]:
    with tempfile.TemporaryDirectory(prefix="stepwell-benchmark-") as folder, SingleProcess(folder) as server:
        yield server


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def stored_bytes(server: Any) -> int:
    with closing(sqlite3.connect(server.folder / "data" / "stepwell.sqlite3")) as database:
        queries = (
            f"SELECT TOTAL(LENGTH(CAST({column} AS BLOB))) FROM {table}" for table, column in _STORED_TEXT.items()
        )
        return int(sum(database.execute(query).fetchone()[0] for query in queries))


def run_all(client: Any, workflow: str, count: int, callers: int, expected: Callable[[int], Any]) -> float:
    def call(n: int) -> None:
        assert client.start(workflow, {"n": n}, wait=60)["outputs"] == [expected(n)]

    with ThreadPoolExecutor(callers) as pool:
        return timed(lambda: list(pool.map(call, range(count))))[0]


def models() -> None:
    def think(_: Any) -> Any:
        time.sleep(2)
        choice = {"index": 0, "delta": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}
        chunk = json.dumps({"id": "1", "model": "slow", "choices": [choice]})
        return reply(f"data: {chunk}\n\ndata: [DONE]\n\n".encode(), Content_Type="text/event-stream")

    with one_process() as server, Remote() as remote:
        remote.routes["/chat/completions"] = think
        model = connect(server, "model", url=remote.url, model="slow")
        workflow = server.designer.publish(through(node("agent", connection=model)))
        run_all(server.designer, workflow, 1, 1, lambda n: "ok")  # the first imports the model's SDK
        seconds = run_all(server.designer, workflow, 200, 200, lambda n: "ok")
        print(f"200 runs that each wait 2 s on a model: {seconds:.1f} s")


def waiting() -> None:
    def state(server: Any, workflow: str) -> str:
        times = [timed(lambda: server.designer.start(workflow, {"n": 0}))[0] for _ in range(300)]
        return f"{1000 * statistics.median(times):.1f} ms, {resident_megabytes(server.server.popen.pid):.0f} MB"

    with one_process() as server:
        workflow = server.designer.publish(adding_chain(3))
        server.designer.run(through(node("delay", seconds=86_400)))
        before = state(server, workflow)
        server.python(_COPY_A_WAITING_RUN)
        print(f"A 3-node run and the server's memory: {before}; beside 100,000 waiting runs: {state(server, workflow)}")


def steps() -> None:
    nodes = {"add": setting(n="{{ input.n + 1 }}"), "more": switch(yes="input.n < input.laps")}
    with one_process() as server:
        workflow = server.designer.publish(document("start > add > more:yes > add; more:default > done", **nodes))
        for count in (100, 1000, 10_000):
            given, before = {"n": 0, "laps": count // 2}, stored_bytes(server)
            taken = [timed(lambda given=given: server.designer.start(workflow, given)) for _ in range(5)]  # type: ignore[misc]
            assert all(run["outputs"][0]["n"] == count // 2 for _, run in taken)
            micros, size = (
                1e6 * min(seconds for seconds, _ in taken) / count,
                (stored_bytes(server) - before) / 5 / count,
            )
            print(f"{count:,} steps: {micros:.0f} µs and {size:.0f} stored bytes a step")


def messages() -> None:
    nodes = {f"pass{index}": switch(out="true") if index % 2 else setting() for index in range(50)}
    message = {"rows": [{"id": index, "text": "x" * 78} for index in range(10_000)]}
    with one_process() as server:
        workflow = server.designer.publish(document(" > ".join(["start", *nodes, "done"]), **nodes))
        seconds, run = timed(lambda: server.designer.start(workflow, message))
        assert run["outputs"] == [message]
        print(f"1 MB through 50 nodes: {1000 * seconds:.0f} ms, {stored_bytes(server) / 1e6:.2f} MB stored")


def workers() -> None:
    with (
        tempfile.TemporaryDirectory(prefix="stepwell-benchmark-") as folder,
        Postgres() as postgres,
        Redis() as redis,
        Cluster(folder, postgres, redis) as cluster,
    ):
        workflow = cluster.designer.publish(adding_chain(500))
        for count in (1, 2):
            seconds = min(run_all(cluster.designer, workflow, 200, 8, lambda n: {"n": n + 500}) for _ in range(3))
            print(f"{count} worker(s) on PostgreSQL, runs of 500 nodes: {200 / seconds:.0f} runs/s")
            cluster.start_worker()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (models, waiting, steps, messages, workers)}
    for name in sys.argv[1:] or parts:
        parts[name]()
