"""Connections: who may change them, where their secrets go, and key rotation."""

from base64 import b64encode

import pytest

from tests.nodes.helpers import connect, connect_model, probe, problems
from tests.nodes.servers import Postbox
from tests.runtime.scripted_model import fails, says
from tests.support.documents import document, node, through
from tests.support.remote import Remote, reply
from tests.triggers.helpers import add_trigger, triggers_of

SECRET = "s3cret/value+1"


def call(deployment, connection, url, **more):
    workflow = deployment.designer.publish(through(node("http", url=url, connection=connection)))
    return deployment.designer.start(workflow, **more)


@pytest.mark.parametrize(
    ("config", "header", "value"),
    [
        ({}, "Authorization", f"Bearer {SECRET}"),
        ({"auth": "header", "auth_name": "X-Key"}, "X-Key", SECRET),
        ({"auth": "basic", "auth_name": "me"}, "Authorization", f"Basic {b64encode(f'me:{SECRET}'.encode()).decode()}"),
        ({"auth": "query", "auth_name": "key"}, "path", "/here?a=1&key=s3cret%2Fvalue%2B1"),
    ],
)
def test_a_secret_goes_to_its_own_hosts_only_even_through_a_redirect(single, remote, config, header, value):
    connection = connect(single, "http", SECRET, url=remote.url, **config)
    with Remote() as other:
        remote.routes["/here"] = lambda received: reply(status=302, Location=other.url + received.path)
        assert call(single, connection, f"{remote.url}/here?a=1")["status"] == "succeeded"
        assert f"is for {remote.url}, not {other.url}" in call(single, connection, other.url)["error"]
    (ours,), (theirs,) = remote.calls, other.calls
    assert {**ours.headers, "path": ours.path}[header] == value
    assert ("s3cret" in theirs.path + str(theirs.headers), theirs.headers["Authorization"]) == (False, None)


def test_a_host_header_cannot_steer_a_secret_to_another_site(single, remote):
    connection = connect(single, "http", SECRET, url=remote.url)
    graph = through(node("http", url=remote.url, connection=connection, headers={"host": "other.example"}))
    assert ("another Host header" in single.designer.run(graph)["error"], remote.calls) == (True, [])


def test_a_new_host_needs_the_secret_again_and_each_change_is_audited(stepwell, remote):
    connection = connect(stepwell, "http", SECRET, url=remote.url)
    path = f"/api/connections/{connection}/"
    stepwell.admin.expect(200, "PATCH", path, {"name": connection, "config": {"url": f"{remote.url}/v2"}})
    with Remote() as other:
        for config in ({"url": other.url}, {"url": remote.url, "other_urls": [other.url]}):
            assert other.url in stepwell.admin.expect(400, "PATCH", path, {"config": config})["fields"]["secret"]
        changed = stepwell.admin.expect(200, "PATCH", path, {"config": config, "secret": "another one"})
        assert (changed["has_secret"], "secret" in changed) == (True, False)
        call(stepwell, connection, other.url)
        assert other.calls[0].headers["Authorization"] == "Bearer another one"
    entries = [each for each in stepwell.admin.read("/api/audit/")["results"] if connection in each["summary"]]
    assert [each["action"] for each in entries] == ["connection.changed"] * 2
    assert "new secret" in entries[0]["summary"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"secret": "short"}, "secret"),
        ({"secret": "two\nlines of it"}, "secret"),
        ({"secret": ""}, "secret"),
        ({"config": {"url": "ftp://127.0.0.1"}}, "config.url"),
        ({"config": {"url": "http://me:password@127.0.0.1"}}, "config.url"),
        ({"config": {"url": "http://127.0.0.1/?key=1"}}, "config.url"),
        ({"config": {"url": "http://127.0.0.1", "auth": "header", "auth_name": "a b"}}, "config"),
        ({"config": {"url": "http://127.0.0.1", "token": "x"}}, "config.token"),
        ({"kind": "smtp", "config": {"host": "127.0.0.1", "sender": "nobody"}}, "config.sender"),
    ],
)
def test_a_faulty_connection_is_refused_by_field(single, change, field):
    body = {"name": "Faulty", "kind": "http", "config": {"url": "http://127.0.0.1"}, "secret": SECRET, **change}
    assert list(single.admin.expect(400, "POST", "/api/connections/", body)["fields"]) == [field]


def test_designers_change_only_their_own_and_only_admins_bar_tests(stepwell, remote):
    body = {"name": remote.url, "kind": "http", "config": {"url": remote.url}, "secret": SECRET}
    own = stepwell.designer.expect(201, "POST", "/api/connections/", body)["id"]
    assert "name" in stepwell.admin.expect(400, "POST", "/api/connections/", body)["fields"]
    others = connect(stepwell, "http", SECRET, url=remote.url)
    stepwell.designer.expect(403, "PATCH", f"/api/connections/{others}/", {"name": "Mine"})
    stepwell.designer.expect(403, "DELETE", f"/api/connections/{others}/")
    stepwell.admin.expect(200, "PATCH", f"/api/connections/{own}/", {"allowed_in_tests": False})
    stepwell.designer.expect(403, "PATCH", f"/api/connections/{own}/", {"allowed_in_tests": True})
    inner = stepwell.designer.publish(through(node("http", url=remote.url, connection=own)))
    outer = stepwell.designer.publish(through(node("subworkflow", workflow=inner)))
    for workflow in (inner, outer):
        run = stepwell.designer.until(stepwell.designer.start(workflow, test=True), "failed")
        assert ("barred the connection" in run["error"], remote.calls) == (True, [])
    assert stepwell.designer.start(inner)["status"] == "succeeded"


def test_a_connection_stays_while_a_run_of_an_older_version_may_need_it(stepwell, remote):
    designer, used = stepwell.designer, connect(stepwell, "http", SECRET, url=remote.url)

    def waiting_before(step):
        return document("start > hold:approve > step", hold=node("review"), step=step)

    called = designer.publish(waiting_before(node("http", url=remote.url, connection=used)))
    runs = [designer.start(called), designer.run(waiting_before(node("subworkflow", workflow=called)))]
    designer.expect(200, "PUT", f"/api/workflows/{called}/draft/", {"revision": 1, "document": through(node("set"))})
    designer.expect(201, "POST", f"/api/workflows/{called}/publish/")
    for run in runs:
        refusal = stepwell.admin.expect(409, "DELETE", f"/api/connections/{used}/")["detail"]
        assert "used by unfinished runs of Test (version 1)" in refusal
        designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    stepwell.admin.expect(204, "DELETE", f"/api/connections/{used}/")


def test_a_connection_in_use_stays_and_a_missing_one_is_a_problem(stepwell, remote):
    used, spare = (connect(stepwell, "http", SECRET, url=remote.url) for _ in range(2))
    stepwell.designer.publish({**through(node("http", url=remote.url, connection=used)), "name": "Payroll"})
    assert "used by Payroll" in stepwell.admin.expect(409, "DELETE", f"/api/connections/{used}/")["detail"]
    stepwell.admin.expect(204, "DELETE", f"/api/connections/{spare}/")
    assert "does not exist" in problems(stepwell, through(node("http", url=remote.url, connection=spare)))[0]["message"]
    assert "A model connection is needed" in problems(stepwell, through(node("agent", connection=used)))[0]["message"]


def test_the_test_button_tries_each_kind(single, remote, model, shop, postbox):
    model.script(says("OK then"), fails(401, "bad key"))
    remote.script("/", reply(), reply("who?", 403))
    chat, web = connect_model(single, model, SECRET), connect(single, "http", SECRET, url=remote.url)
    with single.expecting_no_traceback():
        assert [tuple(probe(single, each).values()) for each in (chat, chat, web, web)] == [
            (True, "The model small answered."),
            (False, "The model's server answered 401: bad key"),
            (True, "The server answered 200 OK."),
            (False, 'The server answered 403 Forbidden: "who?"'),
        ]
        assert probe(single, connect(single, "mcp", url=shop.url))["message"] == "The server has 5 tools."
        assert probe(single, connect(single, "smtp", **postbox.config))["ok"]
    assert model.headers[0]["authorization"] == f"Bearer {SECRET}"


def test_every_kind_passes_through_the_address_guard(single):
    with Remote("127.0.0.2") as unlisted, Postbox("127.0.0.2") as postbox, single.expecting_no_traceback():
        connections = {
            "agent": connect(single, "model", url=unlisted.url, model="small"),
            "mcp": connect(single, "mcp", url=unlisted.url),
            "http": connect(single, "http", SECRET, url=unlisted.url),
            "email": connect(single, "smtp", **postbox.config),
        }
        configs = {
            "mcp": {"tool": "any"},
            "http": {"url": unlisted.url},
            "email": {"to": "a@example.com", "subject": "", "body": ""},
        }
        for kind, connection in connections.items():
            assert "adding 127.0.0.2 to STEPWELL_ALLOW_HOSTS" in probe(single, connection)["message"]
            run = single.designer.run(through(node(kind, connection=connection, **configs.get(kind, {}))), "Hello")
            assert "127.0.0.2 is a private address" in run["error"]
        assert (unlisted.calls, postbox.envelopes) == ([], [])


_TOKENS = """
from django.apps import apps
from django.db import connection
from designer.common.encryption import EncryptedField
result = []
for model in apps.get_models():
    for field in model._meta.local_fields:
        if isinstance(field, EncryptedField):
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT {field.column} FROM {model._meta.db_table}")
                result += [row[0] for row in cursor.fetchall()]
"""


def test_rotating_the_key_file_needs_the_server_stopped_and_loses_nothing(own_single, remote):
    connection = connect(own_single, "http", SECRET, url=remote.url)
    hook = add_trigger(own_single.designer, own_single.designer.publish(through(node("set"))), "webhook")
    key_file = own_single.folder / "data" / "encryption.key"
    old_key, old_tokens = key_file.read_text(), own_single.python(_TOKENS)
    assert "Stop the server first" in own_single.manage("rotate_encryption_key").stderr
    own_single.kill()
    assert f"Re-encrypted {len(old_tokens)} secrets" in own_single.manage("rotate_encryption_key").stdout
    assert (old_key in key_file.read_text(), key_file.stat().st_mode & 0o777) == (False, 0o600)
    own_single.start()
    assert triggers_of(own_single.designer, hook["workflow"])[0]["url"] == hook["url"]
    call(own_single, connection, remote.url)
    assert remote.calls[0].headers["Authorization"] == f"Bearer {SECRET}"


def test_keys_in_the_environment_rotate_and_a_lost_key_is_explained(own_cluster, remote):
    connection = connect(own_cluster, "http", SECRET, url=remote.url)
    old_key = (own_cluster.folder / "data" / "encryption.key").read_text()
    own_cluster.kill()
    own_cluster.environment["STEPWELL_ENCRYPTION_KEYS"] = "new"
    assert own_cluster.manage("accept_keys").returncode == 0
    own_cluster.start()
    assert "a key that this server does not have" in call(own_cluster, connection, remote.url)["error"]
    assert own_cluster.admin.read("/api/connections/")[0]["has_secret"]
    assert f"connections.Connection.secret of {connection}" in own_cluster.manage("rotate_encryption_key").stderr
    own_cluster.environment["STEPWELL_ENCRYPTION_KEYS"] = f"new,{old_key}"
    assert own_cluster.manage("rotate_encryption_key").returncode == 0
    call(own_cluster, connection, remote.url)  # these processes have only the new key
    assert remote.calls[0].headers["Authorization"] == f"Bearer {SECRET}"
