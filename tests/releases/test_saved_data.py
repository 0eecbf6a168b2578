"""What each release stored opens whole in this one. Never regenerate a saved database: write a migration."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.releases.save import ENVIRONMENT, LARGE
from tests.support.client import Client
from tests.support.deployments import PASSWORD, SingleProcess


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.sql")), ids=lambda dump: dump.stem)
def reopened(request, tmp_path):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "stepwell.sqlite3")) as database:
        database.executescript(request.param.read_text())
    server = SingleProcess(tmp_path, **ENVIRONMENT)
    try:
        server.start()
        with server.expecting_no_traceback():
            yield server
    finally:
        server.kill()


def test_a_release_s_unfinished_runs_finish(reopened):
    admin = Client(reopened.url).sign_in("admin", PASSWORD)
    runs = admin.read("/api/runs/")["results"]
    reviews = admin.read("/api/reviews/?status=open")["results"]
    (question,) = [review for review in reviews if review["title"].startswith("Close ")]
    for review in reviews:
        admin.decide(review, review["outcomes"][0])

    outputs = {run["workflow_name"]: admin.until(run, "succeeded")["outputs"] for run in runs}
    assert outputs == {
        "review": [LARGE],
        "join": [[{"quick": {"n": 2**70}, "check": {"n": 2**70}}, [1], 2**70]],
        "items": [[1, 2]],
        "timer": ["woken"],
        question["workflow_name"]: [question["title"].removeprefix("Close ").removesuffix("?")],
    }
    secrets = (
        "from designer.connections.models import Connection; result = [c.secret for c in Connection.objects.all()]"
    )
    assert reopened.python(secrets) == ["not-a-real-key"]
