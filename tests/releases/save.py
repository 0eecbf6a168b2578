"""Save a database with unfinished runs, for later releases to open: python -m tests.releases.save VERSION"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.nodes.helpers import connect
from tests.support.deployments import SingleProcess
from tests.support.documents import approval, document, node, setting, through
from tests.support.processes import eventually

ENVIRONMENT = {
    "STEPWELL_PYTHON_WORKFLOWS": "tests.releases.flows",
    "STEPWELL_SECRET_KEY": "only for the saved test databases, and long enough to pass for a key",
    "STEPWELL_ENCRYPTION_KEYS": "only-for-the-saved-test-databases-and-long-enough-to-pass",
}
LARGE = "x" * 17_000


def start_runs(server):
    designer = server.designer
    joined = document(
        "start > count > quick > meet > done; count > check:approve > meet",
        count=node("variables", changes=[{"name": "seen", "operation": "append", "value": 1}]),
        quick=setting(),
        check=node("review"),
        meet=node("join"),
        done=node("output", value=["{{ input }}", "{{ vars.seen }}", "{{ nodes.start.output.n }}"]),
    )
    items = document(
        "start > loop > done; loop:item > check:approve > result",
        loop=node("for_each"),
        check={**node("review"), "parent": "loop"},
        result={**node("output"), "parent": "loop"},
    )
    connect(server, "model", "not-a-real-key", url="http://127.0.0.1:9/v1", model="none")
    (python,) = eventually(lambda: designer.read("/api/workflows/?search=question")["results"])
    designer.start(python["id"], {})
    for name, graph, input in (("review", approval(), LARGE), ("join", joined, {"n": 2**70}), ("items", items, [1, 2])):
        designer.run({**graph, "name": name}, input)
    eventually(lambda: len(server.reviewer.read("/api/reviews/?status=open")["results"]) == 5)
    designer.run({**through(node("delay", seconds=5)), "name": "timer"}, "woken")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with SingleProcess(folder, **ENVIRONMENT) as server:
            start_runs(server)
        with closing(sqlite3.connect(f"{folder}/data/stepwell.sqlite3")) as database:
            database.execute("DELETE FROM dashboard_heartbeat")  # it names this machine
            (Path(__file__).parent / f"{sys.argv[1]}.sql").write_text("\n".join(database.iterdump()) + "\n")
