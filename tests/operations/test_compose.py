"""The compose file's commands, run outside containers, and the manual's list of settings."""

import re

import yaml

from tests.accounts.helpers import Browser
from tests.support.deployments import PASSWORD, Cluster
from tests.support.documents import setting, through
from tests.support.processes import ROOT
from tests.support.services import Redis


def test_the_compose_files_commands_make_a_working_cluster(tmp_path, postgres):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    keys = {"STEPWELL_SECRET_KEY": "secret", "STEPWELL_ENCRYPTION_KEYS": "encryption"}
    with Redis() as redis:
        cluster = Cluster(tmp_path, postgres, redis, **keys)
        here = {"0.0.0.0": "127.0.0.1", "8000": cluster.port}
        try:
            # Started before the migration, which compose avoids but other supervisors do not.
            web, worker = (
                cluster.spawn("-m", *(here.get(word, word) for word in services[name]["command"]))
                for name in ("web", "worker")
            )
            for process in (web, worker):
                process.wait_until(lambda process=process: "not migrated" in process.output())
            cluster.manage(*services["migrate"]["command"][1:], check=True)
            secret = cluster.manage("invite", "admin").stdout.strip().partition("#")[2]
            web.wait_until(cluster.is_healthy)
            admin = Browser(cluster)
            admin.expect(
                201, "POST", "/api/invitations/accept/", {"secret": secret, "username": "a", "password": PASSWORD}
            )
            assert admin.run(through(setting(done=True)), {})["outputs"] == [{"done": True}]
            assert list((tmp_path / "data").glob("*.key")) == []
        finally:
            cluster.kill()


def test_the_manual_lists_every_setting():
    def variables(*files):
        return {name for file in files for name in re.findall(r"STEPWELL_[A-Z_]+", file.read_text())}

    assert variables(*(ROOT / "designer").rglob("*.py")) <= variables(ROOT / "docs" / "deployment.md")
