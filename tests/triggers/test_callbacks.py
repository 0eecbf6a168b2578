import hmac

from tests.support.documents import node
from tests.support.processes import eventually
from tests.support.remote import Remote, reply
from tests.triggers.helpers import add_trigger, orders, triggers_of

BODY = {"id": "1", "total": 5}


def call(client, document, callback_url, **settings):
    workflow = client.publish(document)
    webhook = add_trigger(client, workflow, "webhook", callback_url=callback_url, **settings)
    headers = {"Content-Type": "application/json"}
    body = b'{"id": "1", "total": 5}'
    headers["X-Signature-256"] = hmac.digest(b"secret", body, "sha256").hex()
    return workflow, client.post(webhook["path"], content=body, headers=headers).json()


def problem_of(client, workflow):
    return triggers_of(client, workflow)[0]["problem"]


def test_the_end_is_told_signed_and_again_until_it_is_taken(stepwell, remote):
    remote.script("/ended", reply({}, 503), reply({}))
    workflow, run = call(stepwell.designer, orders(), f"{remote.url}/ended", signing_secret="secret")
    first, second = eventually(lambda: len(remote.calls) == 2 and remote.calls)
    assert first.json == second.json == {"id": run["id"], "status": "succeeded", "outputs": [BODY], "error": None}
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
    assert second.headers["X-Signature-256"] == f"sha256={hmac.digest(b'secret', second.body, 'sha256').hex()}"
    eventually(lambda: problem_of(stepwell.designer, workflow) == "")


def test_a_failure_and_then_its_retrys_success_are_both_told(stepwell, remote):
    remote.script("/pay", reply({}, 400), reply({}))
    document = orders("start > pay > done", pay=node("http", url=f"{remote.url}/pay"))
    _, run = call(stepwell.designer, document, f"{remote.url}/ended")
    eventually(lambda: remote.calls_to("/ended"))
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    eventually(lambda: len(remote.calls_to("/ended")) == 2)
    assert [each.json["status"] for each in remote.calls_to("/ended")] == ["failed", "succeeded"]


def test_a_callback_that_is_owed_survives_a_crash(own_single, remote):
    remote.script("/ended", reply({}, 503))
    workflow, run = call(own_single.designer, orders(), f"{remote.url}/ended")
    eventually(lambda: "will be tried again" in problem_of(own_single.designer, workflow))
    own_single.server.kill()
    remote.calls.clear()
    remote.script("/ended", reply({}))
    own_single.start()
    assert eventually(lambda: remote.calls, timeout=60)[0].json["id"] == run["id"]


def test_a_private_address_that_is_not_allowed_is_not_called(single):
    with Remote("127.0.0.2") as barred:
        workflow, _ = call(single.designer, orders(), f"{barred.url}/marker-secret")
        problem = eventually(lambda: problem_of(single.viewer, workflow))
    assert "given up" in problem
    assert "STEPWELL_ALLOW_HOSTS" in problem
    assert "marker-secret" not in problem
    assert barred.calls == []
