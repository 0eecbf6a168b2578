"""Several processes: health, metrics, logs, keys, and services that go away."""

import json

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.accounts.helpers import Browser
from tests.support.client import Client, events_until
from tests.support.deployments import PASSWORD, Cluster
from tests.support.documents import approval, document, node, through
from tests.support.processes import eventually, free_port
from tests.support.services import Postgres, Redis

SETTINGS = {
    "STEPWELL_SECRET_KEY": "the cluster's secret key",
    "STEPWELL_ENCRYPTION_KEYS": "the-clusters-encryption-key",
    "STEPWELL_METRICS_TOKEN": "scrape",
    "STEPWELL_LOG_FORMAT": "json",
    "STEPWELL_LOG_LEVEL": "info",
    "STEPWELL_LEASE_SECONDS": "600",  # so that no test can pass by waiting for a lease to expire
}
WEB = ("-m", "daphne", "-v", "0", "designer.asgi:application", "-p")


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """With a PostgreSQL of its own, to stop. Each test leaves one worker running."""
    folder = tmp_path_factory.mktemp("company")
    with Postgres() as postgres, Redis() as redis, Cluster(folder, postgres, redis, **SETTINGS) as cluster:
        yield cluster


def health(deployment):
    return deployment.viewer.read("/api/dashboard/health/")


def test_any_web_process_serves_any_session_and_sigterm_hands_a_run_over(company, remote, tmp_path, monkeypatch):
    monkeypatch.setitem(company.environment, "STEPWELL_DATA", str(tmp_path))  # another machine shares no folder
    port = free_port()
    web, second = company.spawn(*WEB, port), Client(f"http://127.0.0.1:{port}")
    second.cookies = Client(company.url).sign_in("designer", PASSWORD).cookies
    gate = remote.hold("/")
    # The call must outlast the start of two processes, or its retry would pass for the hand-over.
    run = company.designer.run(through(node("http", url=remote.url, timeout=120)), wait=0)
    eventually(lambda: [worker["load"] for worker in health(company)["workers"]] == [1])
    leaving, company.worker = company.worker, company.start_worker()
    eventually(lambda: len(health(company)["workers"]) == 2)
    web.wait_until(lambda: _answers(second))
    with second.socket(f"/ws/runs/{run['id']}/", Origin=str(second.base_url)) as socket:
        assert leaving.stop() == 0
        eventually(lambda: len(remote.calls) == 2)
        gate.set()
        events_until(socket, "succeeded")
    assert [worker["is_alive"] for worker in health(company)["workers"]] == [True]
    web.kill()


def _answers(client):
    try:
        return client.get("/healthz").is_success
    except httpx2.TransportError:
        return False


def test_the_dashboard_warns_while_no_worker_is_alive_or_redis_is_away(company):
    eventually(lambda: health(company)["warnings"] == [])
    company.worker.kill()
    run = company.designer.run(approval(), wait=0)
    company.redis.stop()
    state = eventually(lambda: len((now := health(company))["warnings"]) == 2 and now, 60, 0.5)
    assert [warning.partition(".")[0] for warning in state["warnings"]] == ["No worker is alive", "Redis is away"]
    assert (state["queue_depth"], state["queue_age_seconds"] > 0) == (1, True)
    company.redis.start()
    company.worker = company.start_worker()
    company.designer.until(run, "waiting", 60)
    eventually(lambda: health(company)["warnings"] == [])


def test_metrics_need_their_token_and_follow_the_runs(company):
    def scrape():
        text = Client(company.url, "scrape").get("/metrics", headers={"Host": "web:8000"}).text
        return [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    name = 'Quotes " and\\ more'
    company.designer.run({**document("start > step", step=node("fail", message="No.")), "name": name})
    own = {
        (each.name, each.labels.get("status") or each.labels.get("node")): each.value
        for each in scrape()
        if each.labels.get("workflow") == name
    }
    assert own["stepwell_runs", "failed"] == own["stepwell_node_failures_total", "step"] == 1
    assert own["stepwell_runs", "succeeded"] == 0
    plain = {each.name: each.value for each in scrape() if not each.labels}
    assert (plain["stepwell_workers"], plain["stepwell_redis_up"]) == (1, 1)
    clients = (Client(company.url), Client(company.url, "scrap"), company.admin)
    assert [client.get("/metrics").status_code for client in clients] == [401, 403, 403]


def test_log_lines_are_json_and_name_their_run(company):
    run = company.designer.run(approval())
    (line,) = eventually(lambda: [line for line in company.worker.output().splitlines() if run["id"] in line])
    assert json.loads(line).items() >= {"level": "info", "run": run["id"], "status": "waiting"}.items()


def test_requests_get_a_plain_503_while_the_database_is_away(company):
    browser = Browser(company)
    browser.attempt("viewer")
    company.postgres.stop()
    try:
        replies = [company.viewer.get("/api/runs/"), browser.get("/api/session/"), browser.get("/healthz")]
        replies.append(Client(company.url).post("/api/hooks/a-webhooks-secret/", json={}))
        assert [(reply.status_code, "database is away" in reply.text) for reply in replies] == [(503, True)] * 4
        assert browser.get("/runs").status_code == 200
    finally:
        company.postgres.start()
    eventually(lambda: browser.get("/api/runs/").status_code == 200)
    assert "/api/hooks/" in company.server.output()
    assert "a-webhooks-secret" not in company.server.output()


@pytest.mark.parametrize(
    ("variable", "command"),
    [("STEPWELL_ENCRYPTION_KEYS", (*WEB, 0)), ("STEPWELL_SECRET_KEY", ("-m", "celery", "-A", "designer", "worker"))],
)
def test_a_process_with_another_key_refuses_to_start(company, monkeypatch, variable, command):
    monkeypatch.setitem(company.environment, variable, "another")
    process = company.spawn(*command)
    assert process.popen.wait(90) == 1
    assert variable in process.output().splitlines()[-1]
    assert "Traceback" not in process.output()


def test_a_lost_key_file_stops_the_server_until_the_new_key_is_accepted(own_single):
    own_single.kill()
    (own_single.folder / "data" / "encryption.key").unlink()
    refused = own_single.manage("serve", "--port", own_single.port, timeout=90)
    assert (refused.returncode, "encryption.key" in refused.stderr) == (1, True)
    own_single.manage("accept_keys", check=True)
    own_single.start()
    assert own_single.designer.run(approval())["status"] == "waiting"
