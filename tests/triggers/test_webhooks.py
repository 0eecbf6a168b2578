import base64
import hmac
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.client import Client
from tests.support.documents import node
from tests.support.processes import eventually
from tests.triggers.helpers import ORDER, add_trigger, change, orders, pause, runs_of, triggers_of

BODY = {"id": "007", "total": "12.5"}
READ = {"id": "007", "total": 12.5}
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Hook:
    def __init__(self, deployment, document=None, **settings):
        self.designer, self.sender = deployment.designer, Client(deployment.url)
        self.workflow = self.designer.publish(document or orders())
        self.trigger = add_trigger(self.designer, self.workflow, "webhook", **settings)

    def call(self, status, **request):
        body = {} if request.keys() & {"content", "data", "files", "json"} else {"json": BODY}
        response = self.sender.post(self.trigger["path"], **body, **request)
        assert response.status_code == status, response.text
        return response.json()

    def runs(self):
        return runs_of(self.designer, self.workflow)


def test_a_call_starts_the_published_version_and_can_be_followed(stepwell):
    hook = Hook(stepwell)
    draft = {"revision": 1, "document": orders(done=node("output", value="draft"))}
    hook.designer.expect(200, "PUT", f"/api/workflows/{hook.workflow}/draft/", draft)
    receipt = hook.call(202, headers={"Authorization": "Bearer the sender's own", "Accept": "text/plain"})
    run = hook.designer.until(receipt, "succeeded")
    assert (run["outputs"], run["trigger"], run["title"]) == ([READ], "webhook", "Order 007")
    assert hook.sender.read(f"{hook.trigger['path']}runs/{run['id']}/") == {"id": run["id"], "status": "succeeded"}
    other = add_trigger(hook.designer, hook.workflow, "webhook")
    hook.sender.expect(404, "GET", f"{other['path']}runs/{run['id']}/")


def test_the_reply_can_hold_the_outcome(stepwell):
    assert Hook(stepwell, returns_output=True).call(200)["outputs"] == [READ]
    failing = Hook(stepwell, orders("start > stop", stop=node("fail", message="No stock")), returns_output=True)
    assert "No stock" in failing.call(500)["error"]
    reviewed = Hook(
        stepwell, orders("start > check:approve > done", check=node("review")), returns_output=True, wait_seconds=1
    )
    delayed = Hook(stepwell, orders("start > pause > done", pause=node("delay", seconds=0.2)), returns_output=True)
    assert delayed.call(200)["outputs"] == [READ]
    receipt = reviewed.call(202)
    assert (receipt["status"] in ("queued", "running", "waiting"), receipt["outputs"]) == (True, [])


def test_a_form_body_gives_the_same_input_as_json(single):
    hook = Hook(single, orders(fields=[*ORDER, {"name": "tags", "type": "list"}]), returns_output=True)
    form = {**BODY, "tags": "café"}
    assert hook.call(200, data=form)["outputs"] == [{**READ, "tags": ["café"]}]
    parts = {name: (None, value.encode()) for name, value in form.items()}
    assert hook.call(200, files=parts)["outputs"] == [{**READ, "tags": ["café"]}]


def test_a_list_left_empty_in_a_form_has_no_item(single):
    fields = [*ORDER, {"name": "tags", "type": "list", "required": False}]
    hook = Hook(single, orders(fields=fields), returns_output=True)
    assert hook.call(200, data={**BODY, "tags": ""})["outputs"] == [{**READ, "tags": None}]


def test_opening_the_address_in_a_browser_says_that_it_takes_a_post(single):
    webhook = add_trigger(single.designer, single.designer.publish(orders()), "webhook")
    response = Client(single.url).get(webhook["path"])
    assert response.status_code == 405 and "POST" in response.headers["Allow"]


@pytest.mark.parametrize(
    ("status", "call", "cause"),
    [
        (400, {"json": {"id": "1", "total": "lots"}}, "total: This must be a number"),
        (400, {"content": '{"id": NaN}', "headers": JSON}, "NaN"),
        (400, {"content": "id=caf%E9&total=1", "headers": FORM}, "UTF-8"),
        (400, {"files": {"id": (None, b"caf\xe9"), "total": (None, b"1")}}, "UTF-8"),
        (415, {"content": '<order id="1"/>', "headers": FORM}, "Content-Type"),
        (415, {"content": "done", "headers": FORM}, "Content-Type"),
        (400, {"content": "id=1&total=1&total=2", "headers": FORM}, "not a list"),
        (400, {"files": {"scan": ("a.pdf", b"x")}}, "no files"),
        (400, {"files": {str(name): (None, b"") for name in range(1001)}}, "cannot be read"),
        (415, {"content": '{"id": "1"}', "headers": FORM}, "looks like JSON"),
        (415, {"content": "<order/>", "headers": {"Content-Type": "text/xml"}}, "Content-Type"),
        (413, {"json": {**BODY, "padding": "x" * 200_000}}, "at most 200 kB"),
    ],
)
def test_a_bad_call_starts_nothing_and_names_the_cause(single, status, call, cause):
    hook = Hook(single, max_kilobytes=200)
    assert cause in hook.call(status, **call)["detail"]
    assert hook.runs() == []


def test_a_nul_character_is_kept(stepwell):
    body = {"id": "a\0b", "total": 1}
    assert Hook(stepwell, returns_output=True).call(200, json=body)["outputs"] == [body]


def test_only_a_body_signed_with_the_secret_is_taken(single):
    hook = Hook(single, signing_secret="marker-secret", signature_header="X-Hub-Signature-256")
    body = b'{"id": "1", "total": 1}'
    digest = hmac.digest(b"marker-secret", body, "sha256")

    def send(status, signature, content=body):
        hook.call(status, content=content, headers={**JSON, "X-Hub-Signature-256": signature})

    send(202, f"sha256={digest.hex()}")
    send(202, base64.b64encode(digest).decode())
    send(401, "")
    send(401, "é".encode())
    send(401, digest.hex(), body.replace(b"1}", b"9}"))
    assert len(hook.runs()) == 2
    assert "marker-secret" not in str(triggers_of(single.admin, hook.workflow))


def test_one_event_sent_many_times_at_once_is_one_run(stepwell):
    hook = Hook(stepwell, runs_per_minute=1, idempotency_header="X-Event-Id")
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: hook.call(202, headers={"X-Event-Id": "event-1"})["id"], range(8)))
    assert ids == {run["id"] for run in hook.runs()}
    assert len(ids) == 1


def test_a_key_reaches_no_run_of_another_caller(single):
    hook, key = Hook(single), {"Idempotency-Key": "order-1"}
    path = f"/api/workflows/{hook.workflow}/runs/"
    by_api = {hook.designer.post(path, json={"input": BODY}, headers=key).json()["id"] for _ in range(2)}
    by_hook = {hook.call(202, headers=key)["id"] for _ in range(2)}
    assert len(by_api) == len(by_hook) == 1
    assert by_api != by_hook


def test_the_rate_limit_holds_for_calls_at_once_and_ends_with_its_minute(stepwell):
    hook = Hook(stepwell, runs_per_minute=3)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: hook.sender.post(hook.trigger["path"], json=BODY), range(8)))
    assert sorted(reply.status_code for reply in replies) == [202] * 3 + [429] * 5
    assert all(0 < int(reply.headers["Retry-After"]) <= 60 for reply in replies if reply.status_code == 429)
    assert len(hook.runs()) == 3
    stepwell.python(f"""
from designer.triggers.models import Trigger
Trigger.objects.filter(pk={hook.trigger["id"]!r}).update(minute_began_at="2020-01-01T00:00Z")""")
    hook.call(202)


def test_a_call_that_was_overtaken_is_told_to_wait_no_more_than_a_minute(cluster):
    hook = Hook(cluster, runs_per_minute=1)
    blocked = "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    fill = "UPDATE triggers_trigger SET minute_began_at = clock_timestamp(), runs_this_minute = 1 WHERE id = %s"
    with ThreadPoolExecutor(1) as pool, psycopg.connect(cluster.environment["DATABASE_URL"]) as other:
        other.execute(fill, [hook.trigger["id"]])
        overtaken = pool.submit(hook.sender.post, hook.trigger["path"], json=BODY)
        eventually(lambda: other.execute(blocked).fetchall())
        other.execute(fill, [hook.trigger["id"]])  # the minute now begins after the call read the clock
    assert (overtaken.result().status_code, overtaken.result().headers["Retry-After"]) == (429, "60")


def test_pausing_holds_every_trigger_and_resuming_leaves_each_as_it_was(single):
    hook = Hook(single)
    off = add_trigger(hook.designer, hook.workflow, "webhook", enabled=False)
    pause(hook.designer, hook.workflow)
    assert "paused" in hook.call(409)["detail"]
    pause(hook.designer, hook.workflow, False)
    hook.call(202)
    assert "switched off" in hook.sender.expect(409, "POST", off["path"], BODY)["detail"]


def test_an_address_is_for_designers_and_dies_when_replaced_or_deleted(single):
    hook = Hook(single, callback_url="http://127.0.0.1/secret")
    [seen] = triggers_of(single.viewer, hook.workflow)
    assert (seen["url"], seen["callback_url"]) == (None, None)
    url = hook.designer.expect(200, "POST", f"/api/triggers/{hook.trigger['id']}/address/")["url"]
    hook.call(404)
    change(hook.designer, hook.trigger, callback_url="")
    hook.sender.expect(202, "POST", url, BODY)
    hook.designer.expect(204, "DELETE", f"/api/triggers/{hook.trigger['id']}/")
    hook.sender.expect(404, "POST", url, BODY)


def test_a_graph_in_the_body_is_only_data(single):
    graph = orders("start > step", step={"kind": "fail", "config": {"message": "{{ 7 * 7 }}"}})
    body = {**BODY, **graph, "document": graph, "test": True}
    workflow = single.designer.publish(orders(fields=[]))
    path = add_trigger(single.designer, workflow, "webhook", returns_output=True)["path"]
    assert single.designer.expect(200, "POST", path, body)["outputs"] == [body]
    assert [(run["version_number"], run["is_test"]) for run in runs_of(single.designer, workflow)] == [(1, False)]


@pytest.mark.parametrize(
    ("media_type", "status"),
    [("application/x-amz-json-1.1", 202), ("Application/X-JSON; charset=utf-8", 202), ("application/x-ndjson", 415)],
)
def test_json_has_the_media_types_that_it_has_in_a_response(single, media_type, status):
    Hook(single).call(status, content='{"id": "007", "total": 1}', headers={"Content-Type": media_type})
