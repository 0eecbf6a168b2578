"""Notices by e-mail and webhook, with a real mail server and a web service on loopback."""

import email
import email.policy
import re
from uuid import uuid4

import pytest
from aiosmtpd.controller import Controller

from tests.reviews.clock import HOUR, let_an_hour_pass
from tests.support.client import Client
from tests.support.deployments import PASSWORD, Cluster, SingleProcess
from tests.support.documents import document, node
from tests.support.processes import eventually, free_port
from tests.support.remote import reply
from tests.support.reviewing import ask, change_user, path_of, reporting, staff
from tests.support.services import Redis
from tests.triggers.helpers import add_trigger, order_rows, orders, upload

MESSAGES = "/api/notices/messages/"


class Mailbox:
    def __init__(self):
        self.mails, self.refusals = [], []

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop()
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def about(self, mark):
        return [mail for mail in self.mails if mark in mail["Subject"]]

    def wait_for(self, mark, count=1):
        eventually(lambda: len(self.about(mark)) >= count, timeout=60)
        return self.about(mark)


@pytest.fixture(scope="module")
def mailbox():
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    server.start()
    server.handler.url = f"smtp://127.0.0.1:{server.port}"
    yield server.handler
    server.stop()


@pytest.fixture(scope="module")
def mailing(tmp_path_factory, mailbox):
    with SingleProcess(tmp_path_factory.mktemp("mailing"), STEPWELL_EMAIL_URL=mailbox.url) as deployment:
        staff(deployment)
        for name in ("admin", "designer"):
            change_user(deployment, getattr(deployment, name), email=f"{name}@example.com")
        yield deployment
        assert "Traceback" not in deployment.logs()


@pytest.fixture
def mark():
    return uuid4().hex[:8]


@pytest.fixture
def add_channel(mailing, remote):
    added = []

    def add(path="/hook", **more):
        body = {"name": "Slack", "url": remote.url + path, "kinds": ["review.waiting", "run.failed"], **more}
        added.append(mailing.admin.expect(201, "POST", "/api/notices/channels/", body))
        return added[-1]

    yield add
    for channel in added:
        mailing.admin.expect(204, "DELETE", f"/api/notices/channels/{channel['id']}/")


def recipients(mails):
    return sorted(mail["To"].partition("@")[0] for mail in mails)


def message_with(deployment, status, **wanted):
    def find():
        messages = deployment.admin.read(MESSAGES)["results"]
        return next((each for each in messages if {**wanted, "status": status}.items() <= each.items()), None)

    return eventually(find, timeout=60)


def test_assignees_are_told_and_following_the_links_changes_nothing(mailing, mailbox, mark):
    _, review = ask(mailing, f"{mark}\r\nBcc: other@example.com", title="{{ input }}", groups=["Accounts"])
    mails = mailbox.wait_for(mark, 3)
    assert recipients(mails) == ["auditor", "bookkeeper", "clerk"]
    assert (mails[0]["Subject"], mails[0]["Bcc"]) == (f"Review needed: {mark} Bcc: other@example.com", None)

    links = re.findall(r"http://\S+", mails[0].get_content())
    assert links == [f"{mailing.url}/inbox/{review['id']}"]
    signed_in = Client(mailing.url).sign_in("clerk", PASSWORD)
    before = signed_in.read(path_of(review))
    for client in (Client(mailing.url), signed_in):
        for method in ("GET", "HEAD"):
            assert client.request(method, links[0]).status_code == 200
            assert client.request(method, path_of(review, "decisions") + "?outcome=approve").status_code in (401, 405)
    assert signed_in.read(path_of(review)) == before


def test_tests_of_drafts_tell_nobody_and_a_failed_run_tells_the_owner(mailing, mailbox, mark):
    failing = {**document("start > step", step=node("fail", message="No stock")), "name": f"Orders {mark}"}
    for draft in (reporting(title=mark, groups=["Accounts"]), failing):
        mailing.designer.start(mailing.designer.create(draft), test=True)
    run = mailing.admin.start(mailing.designer.publish(failing))
    message_with(mailing, "sent", subject=f"Run failed: Orders {mark}")
    assert len([each for each in mailing.admin.read(MESSAGES)["results"] if mark in each["subject"]]) == 1
    (mail,) = mailbox.about(mark)
    assert recipients([mail]) == ["designer"]
    assert "step: No stock" in mail.get_content().splitlines() and f"/runs/{run['id']}" in mail.get_content()


def test_reminders_skip_those_who_voted_and_escalation_reaches_the_new_group(mailing, mailbox, mark):
    settings = {"remind_every": HOUR, "escalate_after": HOUR, "escalate_to": ["Managers"]}
    _, review = ask(mailing, title=mark, people=["clerk", "auditor"], quorum=2, **settings)
    staff(mailing).clerk.decide(review)
    let_an_hour_pass(mailing, review)
    assert recipients(mailbox.wait_for(f"Escalated: {mark}", 2)) == ["auditor", "controller"]
    assert set(recipients(mailbox.wait_for(f"Reminder: {mark}", 2))) == {"auditor", "controller"}
    staff(mailing).auditor.decide(review)


def test_a_voter_hears_when_an_edit_resets_their_vote(mailing, mailbox, mark):
    _, review = ask(mailing, 1, title=mark, people=["clerk", "auditor"], quorum=2)
    staff(mailing).clerk.decide(review)
    staff(mailing).auditor.decide(review, data=2)
    assert recipients(mailbox.wait_for(f"decide again: {mark}")) == ["clerk"]


def test_each_item_of_a_for_each_is_its_own_review_and_together_they_send_one_digest(mailing, mailbox, mark):
    check = {**node("review", title="Item {{ input }}", people=["clerk"]), "parent": "loop"}
    graph = document("start > loop; loop:item > check", loop=node("for_each"), check=check)
    mailing.designer.run({**graph, "name": mark}, list(range(30)))
    (mail,) = mailbox.wait_for(mark)
    assert mail["Subject"] == f"30 reviews are waiting in {mark}"
    assert len(set(re.findall(r"/inbox/\S+", mail.get_content()))) == 10


def test_the_owner_hears_of_a_review_that_has_lost_its_assignee(mailing, mailbox, mark):
    leaver = mailing.add_users({"leaver": "reviewer"})["leaver"]
    ask(mailing, title=mark, people=["leaver"])
    change_user(mailing, leaver, is_active=False)
    assert recipients(mailbox.wait_for(f"Needs reassigning: {mark}")) == ["designer"]


@pytest.mark.parametrize("change", [{"is_active": False}, {"role": "viewer"}])
def test_admins_hear_of_a_stranded_review_instead_of_an_owner_who_has_left(mailing, mailbox, mark, change):
    owner, leaver = mailing.add_users({f"owner{mark}": "designer", mark: "reviewer"}).values()
    owner.run(reporting(title=mark, people=[mark]))
    change_user(mailing, owner, email="owner@example.com", **change)
    change_user(mailing, leaver, is_active=False)
    assert recipients(mailbox.wait_for(f"Needs reassigning: {mark}")) == ["admin"]


def test_each_person_s_digest_counts_all_their_reviews_and_lists_the_most_urgent(mailing, mailbox, mark):
    priority = "{{ 'urgent' if input.total > 27 else 'low' }}"
    people = ["auditor", "{{ 'clerk' if input.total % 2 else 'controller' }}"]
    check = node("review", title="Order {{ input.id }}", people=people, priority=priority)
    workflow = mailing.designer.publish({**orders("start > check", check=check), "name": mark})
    upload(mailing.designer, workflow, order_rows(30), concurrency=1)
    mails = {mail["To"].partition("@")[0]: mail for mail in mailbox.wait_for(mark, 3)}
    counts = {name: mail["Subject"].split()[0] for name, mail in mails.items()}
    assert counts == {"auditor": "30", "clerk": "15", "controller": "15"}
    listed = re.findall(r"Order (\d+)", mails["auditor"].get_content())
    assert (len(listed), sorted(listed[:2])) == (10, ["0028", "0029"])


def test_a_notice_outlives_a_crash(mailing, mailbox, remote, mark):
    gate = remote.hold("/late")  # the first item's notice waits for the second item
    inside = {"fetch": node("http", url=remote.url + "/{{ input }}"), "check": node("review", people=["clerk"])}
    nodes = {id: {**step, "parent": "loop"} for id, step in inside.items()}
    graph = document("start > loop; loop:item > fetch > check", loop=node("for_each"), **nodes)
    run = mailing.designer.run({**graph, "name": mark}, ["early", "late"])
    eventually(lambda: mailing.admin.read(f"/api/reviews/?workflow={run['workflow']}")["results"])
    mailing.server.kill()
    gate.set()
    mailing.start()
    assert [mail["Subject"] for mail in mailbox.wait_for(mark)] == [f"2 reviews are waiting in {mark}"]


def test_a_mail_that_the_server_puts_off_is_sent_again(mailing, mailbox):
    mailbox.refusals.append("451 Try later")
    sent = mailing.admin.expect(201, "POST", MESSAGES, {})
    message_with(mailing, "sent", id=sent["id"])
    assert (mailbox.refusals, recipients(mailbox.about("will arrive here"))) == ([], ["admin"])


def test_a_channel_gets_inert_slack_text_with_retries_under_one_key(mailing, remote, add_channel):
    remote.script("/hook", reply(status=500), reply(status=429), reply())
    add_channel()
    add_channel("/managers", group="Managers", kinds=["review.waiting"])
    _, review = ask(mailing, "<!channel> & @here", title="{{ input }}", people=["reviewer"])
    message_with(mailing, "sent", to="Slack", attempts=3)
    assert [call.path for call in remote.calls] == ["/hook"] * 3
    assert len({call.headers["Idempotency-Key"] for call in remote.calls}) == 1
    assert remote.calls[-1].json["text"] == (
        f"Review needed in Test\n• <{mailing.url}/inbox/{review['id']}|&lt;!channel&gt; &amp; @\u200bhere>"
    )


def test_a_refused_message_is_shown_and_can_be_sent_again_and_the_address_stays_secret(mailing, remote, add_channel):
    remote.script("/hush", reply(status=404), reply())
    channel = add_channel("/hush")
    changed = {"name": "Renamed", "kinds": ["run.failed"]}
    mailing.admin.expect(200, "PUT", f"/api/notices/channels/{channel['id']}/", changed)
    sent = mailing.admin.expect(201, "POST", MESSAGES, {"channel": channel["id"]})
    assert message_with(mailing, "failed", id=sent["id"], to="Renamed")["error"] == "127.0.0.1 answered 404 Not Found."
    assert "hush" not in mailing.admin.get("/api/notices/").text + mailing.admin.get(MESSAGES).text + mailing.logs()
    mailing.admin.expect(204, "POST", f"{MESSAGES}{sent['id']}/retry/")
    message_with(mailing, "sent", id=sent["id"])
    mailing.admin.expect(409, "POST", f"{MESSAGES}{sent['id']}/retry/")


def test_a_channel_cannot_reach_a_private_host_that_is_not_allowed(tmp_path, remote):
    with SingleProcess(tmp_path, STEPWELL_ALLOW_HOSTS="") as closed:
        body = {"name": "Inside", "url": remote.url, "kinds": ["run.failed"]}
        channel = closed.admin.expect(201, "POST", "/api/notices/channels/", body)
        closed.admin.expect(201, "POST", MESSAGES, {"channel": channel["id"]})
        assert "STEPWELL_ALLOW_HOSTS" in message_with(closed, "failed")["error"]
        assert "STEPWELL_EMAIL_URL" in closed.admin.expect(400, "POST", MESSAGES, {})["detail"]
    assert remote.calls == []


@pytest.mark.parametrize(
    "wrong", [{"url": "ftp://a.test"}, {"url": "http://[a"}, {"kinds": ["other"]}, {"group": "None"}]
)
def test_a_wrong_channel_is_refused_at_its_field(single, wrong):
    body = {"name": "Slack", "url": "http://127.0.0.1/hook", "kinds": ["run.failed"], **wrong}
    assert single.admin.expect(400, "POST", "/api/notices/channels/", body)["fields"].keys() == wrong.keys()


@pytest.mark.timeout(400)
def test_a_batch_of_500_sends_one_digest_however_slow_its_rows_and_many_the_workers(
    tmp_path, postgres, mailbox, remote, mark
):
    gate = remote.hold("/0499")
    nodes = {"fetch": node("http", url=remote.url + "/{{ input.id }}"), "check": node("review", groups=["Managers"])}
    with Redis() as redis, Cluster(tmp_path, postgres, redis, STEPWELL_EMAIL_URL=mailbox.url) as cluster:
        controller = staff(cluster).controller
        cluster.start_worker()
        workflow = cluster.designer.publish({**orders("start > fetch > check", **nodes), "name": mark})
        upload(cluster.designer, workflow, order_rows(500).encode())
        eventually(lambda: controller.read("/api/reviews/count/")["open"] == 499, timeout=300, interval=0.3)
        # A later notice overtakes the batch's, which wait for its last row.
        ask(cluster, title="Overtaking", people=["clerk"])
        mailbox.wait_for("Overtaking")
        gate.set()
        message_with(cluster, "sent", subject=f"500 reviews are waiting in {mark}")
        assert len(cluster.admin.read(MESSAGES)["results"]) == 2
    (mail,) = mailbox.about(mark)
    assert "And 490 more." in mail.get_content()


def test_a_busy_webhook_with_a_limit_does_not_hold_its_notices_as_a_batch_would(mailing, mailbox, remote, mark):
    remote.hold("/slow")
    nodes = {"fetch": node("http", url=remote.url + "/{{ input.id }}", timeout=90), "check": node("review", title=mark)}
    workflow = mailing.designer.publish(orders("start > fetch > check", **nodes))
    mailing.designer.expect(200, "PATCH", f"/api/dashboard/workflows/{workflow}/", {"concurrency": 2})
    path = add_trigger(mailing.designer, workflow, "webhook")["path"]
    slow, _ = (mailing.designer.expect(202, "POST", path, {"id": id, "total": 1}) for id in ("slow", "quick"))
    mailbox.wait_for(mark)
    assert mailing.designer.reload(slow)["status"] == "running"
    mailing.designer.expect(200, "POST", f"/api/runs/{slow['id']}/cancel/")


def test_an_owner_who_may_no_longer_read_runs_is_not_sent_their_errors(mailing, add_channel, mark):
    owner = mailing.add_users({"former": "designer"})["former"]
    workflow = owner.publish({**document("start > step", step=node("fail", message="No stock")), "name": mark})
    change_user(mailing, owner, role="reviewer", email="former@example.com")
    add_channel()
    mailing.admin.start(workflow)
    message_with(mailing, "sent", subject=f"Run failed: {mark}")
    change_user(mailing, owner, is_active=False)
    assert [each["to"] for each in mailing.admin.read(MESSAGES)["results"] if mark in each["subject"]] == ["Slack"]


def test_a_group_with_a_channel_cannot_be_deleted(mailing, add_channel, mark):
    group = mailing.admin.expect(201, "POST", "/api/groups/", {"name": mark})
    channel = add_channel(group=mark, kinds=["review.waiting"])
    assert "channel" in mailing.admin.expect(409, "DELETE", f"/api/groups/{group['id']}/")["detail"]
    assert channel in mailing.admin.read("/api/notices/")["channels"]


def test_a_groups_channel_cannot_ask_for_failed_runs(mailing, remote, add_channel):
    body = {"name": "Slack", "kinds": ["review.waiting", "run.failed"], "group": "Managers"}
    for method, path, more in [("POST", "", {"url": remote.url}), ("PUT", f"{add_channel()['id']}/", {})]:
        refusal = mailing.admin.expect(400, method, f"/api/notices/channels/{path}", body | more)
        assert "“A run fails” (run.failed)" in refusal["fields"]["group"]
