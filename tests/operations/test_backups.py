"""Backup, restore, and the move from SQLite to PostgreSQL."""

import stat
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from tests.support.client import Client
from tests.support.deployments import PASSWORD, Cluster, SingleProcess
from tests.support.documents import approval, document, node
from tests.support.processes import eventually
from tests.support.services import Redis
from tests.triggers.helpers import add_trigger, batch_when, order_rows, orders, triggers_of, upload

AWKWARD = {"z": 2**70, "a": [None, "nul \0, line \u2028\r\n and é", 0.1], "large": "x" * 50_000}
ROWS = """
from designer.operations import tables
from django.apps import apps
from hashlib import sha256
result = {
    model._meta.label: sha256("".join(sorted(tables.dump(model))).encode()).hexdigest()
    for model in apps.get_models(include_auto_created=True)
}
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup, taken while the server ran, of work in every kind of state."""
    folder = tmp_path_factory.mktemp("saved")
    with SingleProcess(folder) as source:
        designer = source.designer
        loop = document(
            "start > loop > done; loop:item > check:approve > result",
            loop=node("for_each"),
            check={**node("review"), "parent": "loop"},
            result={**node("output"), "parent": "loop"},
        )
        workflow = designer.publish(orders())
        state = SimpleNamespace(
            source=source,
            file=folder / "backup.zip",
            waiting=designer.run(approval(), AWKWARD),
            family=designer.run(loop, [1, None]),
            workflow=workflow,
            webhook=add_trigger(designer, workflow, "webhook"),
            batch=batch_when(designer, upload(designer, workflow, order_rows(3)), "finished"),
            cookies=Client(source.url).sign_in("viewer", PASSWORD).cookies,
        )
        eventually(lambda: len(source.reviewer.read("/api/reviews/?status=open")["results"]) == 3)
        source.manage("backup", state.file, check=True)
    return state


def carries_on(saved, target):
    target.start()
    designer, reviewer, admin = (
        Client(target.url, getattr(saved.source, name).token) for name in ("designer", "reviewer", "admin")
    )
    for review in reviewer.read("/api/reviews/?status=open")["results"]:
        reviewer.decide(review)
    (output,) = designer.until(saved.waiting, "succeeded")["outputs"]
    assert list(output.items()) == list(AWKWARD.items())
    assert designer.until(saved.family, "succeeded")["outputs"] == [[1, None]]
    assert designer.read(f"/api/batches/{saved.batch['id']}/")["counts"] == saved.batch["counts"]
    assert triggers_of(designer, saved.workflow)[0]["url"].endswith(saved.webhook["path"])  # it is stored encrypted
    browser = Client(target.url)
    browser.cookies = saved.cookies
    assert browser.read("/api/session/")["user"]["username"] == "viewer"
    admin.expect(201, "POST", "/api/groups/", {"name": "New rows get new ids"})
    assert designer.read("/api/dashboard/?range=7d")["runs"]["succeeded"] == 5
    assert "Traceback" not in target.logs()


def test_a_restore_into_a_new_folder_brings_the_keys_and_the_work_goes_on(saved, tmp_path):
    target = SingleProcess(tmp_path)
    try:
        assert target.manage("restore", saved.file).stderr == ""
        private = [saved.file, *(tmp_path / "data").glob("*.key"), tmp_path / "data" / "stepwell.sqlite3"]
        assert {stat.S_IMODE(file.stat().st_mode) for file in private} == {0o600}
        carries_on(saved, target)
    finally:
        target.kill()


def test_the_move_to_postgresql_and_back_keeps_every_row(saved, tmp_path, postgres):
    with Redis() as redis:
        target, back = Cluster(tmp_path, postgres, redis), SingleProcess(tmp_path / "back")
        try:
            saved.source.manage("backup", tmp_path / "stopped.zip", check=True)
            assert target.manage("restore", tmp_path / "stopped.zip").stderr == ""
            assert target.manage("backup", tmp_path / "postgres.zip").stderr == ""
            assert back.manage("restore", tmp_path / "postgres.zip").stderr == ""
            assert saved.source.python(ROWS) == target.python(ROWS) == back.python(ROWS)
            carries_on(saved, target)
        finally:
            target.kill()


def test_nothing_is_overwritten(saved):
    before = saved.file.read_bytes()
    assert "exists already" in saved.source.manage("backup", saved.file).stderr
    assert "not empty" in saved.source.manage("restore", saved.file).stderr
    assert saved.file.read_bytes() == before


def test_a_damaged_backup_or_another_key_restores_nothing_and_a_second_try_works(saved, tmp_path):
    damaged = tmp_path / "damaged.zip"
    with ZipFile(saved.file) as whole, ZipFile(damaged, "w") as copy:
        for name in whole.namelist():
            copy.writestr(name, whole.read(name)[: -5 if "runs_wait" in name else None])
    assert (
        "STEPWELL_SECRET_KEY" in SingleProcess(tmp_path, STEPWELL_SECRET_KEY="x").manage("restore", saved.file).stderr
    )
    target = SingleProcess(tmp_path)
    assert "is damaged" in target.manage("restore", damaged).stderr
    assert target.manage("restore", saved.file).stdout.startswith("Restored")


def test_a_backup_without_keys_holds_none(saved, tmp_path):
    saved.source.manage("backup", "--without-keys", tmp_path / "bare.zip", check=True)
    keys = [file.read_bytes() for file in (saved.source.folder / "data").glob("*.key")]
    for file, holds in ((saved.file, True), (tmp_path / "bare.zip", False)):
        with ZipFile(file) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert [key in content for key in keys] == [holds, holds]
    assert "encryption key is not" in SingleProcess(tmp_path).manage("restore", tmp_path / "bare.zip").stderr
