"""After the encryption key is lost, only what needs a lost secret stops, and that can be mended."""

from tests.support.documents import approval
from tests.support.processes import eventually
from tests.triggers.helpers import add_trigger, change, triggers_of

MESSAGES = "/api/notices/messages/"


def test_runs_end_and_triggers_and_channels_can_be_mended(own_single, remote):
    designer, admin = own_single.designer, own_single.admin

    def add_channel(path):
        body = {"name": path, "url": remote.url + path, "kinds": ["run.failed"]}
        return admin.expect(201, "POST", "/api/notices/channels/", body)["id"]

    workflow = designer.publish(approval())
    webhook = add_trigger(designer, workflow, "webhook", callback_url=f"{remote.url}/ended")
    form = add_trigger(designer, workflow, "form")
    schedule = add_trigger(designer, workflow, "schedule", cron="0 0 1 1 *")
    run = designer.until(designer.expect(202, "POST", webhook["path"], {}), "waiting")
    old_channel = add_channel("/old")

    own_single.kill()
    (own_single.folder / "data" / "encryption.key").unlink()
    own_single.manage("accept_keys", check=True)
    own_single.start()

    own_single.reviewer.decide(own_single.reviewer.reviews(run)[0])
    designer.until(run, "succeeded")
    designer.expect(201, "POST", f"/api{form['path']}/", {"input": {}})
    change(designer, webhook, name="Renamed")  # which must not turn a lost signing secret into none
    assert "signing secret" in designer.expect(503, "POST", webhook["path"], {})["detail"]
    listed = triggers_of(designer, workflow)
    assert [(each["url"], "key" in each["problem"]) for each in listed] == [(None, True), (None, True), (None, False)]

    for channel in (old_channel, add_channel("/new")):
        admin.expect(201, "POST", MESSAGES, {"channel": channel})
    eventually(lambda: [each["status"] for each in admin.read(MESSAGES)["results"]] == ["sent", "failed"])
    assert "Enter it again" in admin.read(MESSAGES)["results"][1]["error"]
    assert [call.path for call in remote.calls] == ["/new"]

    change(designer, webhook, signing_secret="", callback_url="")
    designer.expect(202, "POST", webhook["path"], {})
    for trigger in (webhook, form):
        assert designer.expect(200, "POST", f"/api/triggers/{trigger['id']}/address/")["problem"] == ""
    for trigger in (form, schedule):
        change(designer, trigger, enabled=True)
    admin.expect(204, "DELETE", f"/api/notices/channels/{old_channel}/")
    assert "Traceback" not in own_single.logs()
    own_single.kill()
    own_single.manage("rotate_encryption_key", check=True)  # it fails while any value is unreadable
