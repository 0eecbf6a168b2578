from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import button, expect_text, labelled, link
from tests.support import documents
from tests.support.processes import eventually
from tests.support.reviewing import ask, path_of, reporting, staff

LARGE = 2**53 + 1
PHONE = {"width": 390, "height": 800}
BRING_DEADLINE_FORWARD = """
from django.db.models import F
from designer.reviews.models import Review
from designer.runs.models import Wait
for model in (Review, Wait):
    model.objects.filter(run={run!r}).update(due_at=F("created_at"))
"""


def test_on_a_phone_what_is_not_edited_leaves_as_it_came(visit, single):
    data = {"account": LARGE, "note": "<b>{{ 7 * 7 }}</b>", "total": 0.1 + 0.2, "count": 1}
    run = single.designer.run(documents.approval(editable=["count"]), data)
    page = visit("reviewer", f"/inbox/{single.reviewer.reviews(run)[0]['id']}", viewport=PHONE)
    expect_text(page, str(LARGE))
    expect_text(page, data["note"])
    labelled(page, "Count").fill("1,5")
    expect(button(page, "Approve")).to_be_disabled()
    labelled(page, "Count").fill("2")
    expect(button(page, "Approve")).to_be_in_viewport(ratio=1)
    button(page, "Approve").click()
    expect(page.get_by_role("region", name="History")).to_contain_text("Count1 → 2")
    assert single.designer.until(run, "succeeded")["outputs"] == [{**data, "count": 2}]
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name).join()")
    assert "InboxPage" in loaded
    assert "EditorPage" not in loaded


def test_a_colleagues_decision_shows_without_a_reload(visit, single):
    [review] = single.reviewer.reviews(single.designer.run(documents.approval(), {"total": 5}))
    page = visit("reviewer", f"/inbox/{review['id']}")
    expect(button(page, "Approve")).to_be_visible()
    single.colleague.decide(review, "reject")
    expect_text(page, "colleague decided: Reject")
    expect(button(page, "Approve")).to_have_count(0)


def test_two_approvers_with_a_deadline(visit, single):
    staff(single)
    config = {"groups": ["Accounts"], "quorum": 2, "outcomes": ["approve", {"name": "reject", "veto": True}]}
    run, review = ask(single, {"total": 900}, deadline=3 * 86_400, **config)
    clerk, auditor = (visit(name, f"/inbox/{review['id']}") for name in ("clerk", "auditor"))
    expect(clerk.get_by_role("article")).to_contain_text("Due in 3 days")
    button(clerk, "Approve").click()
    expect_text(auditor, "clerk chose Approve (1 of 2)")
    expect(button(clerk, "Approve")).to_be_disabled()

    labelled(auditor, "Total").fill("850")
    expect_text(auditor, "the others will have to choose again")
    button(auditor, "Approve").click()
    expect_text(clerk, "auditor changed this while you had it open")
    expect(button(clerk, "Approve")).to_be_disabled()
    expect_accessible(clerk)
    button(clerk, "I have seen the changes").click()
    button(clerk, "Approve").click()
    expect_text(auditor, "clerk decided: Approve")
    assert single.designer.until(run, "succeeded")["outputs"][0]["value"] == {"total": 850}

    run, review = ask(single, {"total": 5}, deadline=86_400, **config)
    staff(single).clerk.decide(review)
    clerk.goto(f"/inbox/{review['id']}")
    expect(clerk.get_by_role("region", name="History")).to_contain_text("clerk chose Approve")
    single.python(BRING_DEADLINE_FORWARD.format(run=run["id"]))
    expect_text(clerk, "The deadline passed before this was decided")
    assert single.designer.until(run, "succeeded")["outputs"][0]["decision"]["outcome"] == "timeout"


def test_an_edit_made_under_a_claim_must_be_acknowledged_too(visit, single):
    auditor = staff(single).auditor
    _, review = ask(single, {"total": 900}, groups=["Accounts"], quorum=2)
    page = visit("clerk", f"/inbox/{review['id']}")
    expect(button(page, "Approve")).to_be_enabled()
    auditor.expect(204, "POST", path_of(review, "claim"), {})
    expect_text(page, "auditor is working on this review")
    auditor.decide(review, data={"total": 9000})
    expect(button(page, "Approve")).to_be_disabled()
    button(page, "I have seen the changes").click()
    expect(button(page, "Approve")).to_be_enabled()


def test_a_number_or_date_that_would_be_misread_holds_the_decision(visit, single):
    fields = [{"name": "discount", "type": "number"}, {"name": "pay_on", "type": "date", "required": False}]
    run, review = ask(single, {"total": 980, "rate": 1.125}, fields=fields)
    page = visit("reviewer", f"/inbox/{review['id']}", locale="de-DE")
    labelled(page, "Total").fill("1.250")
    labelled(page, "Discount").fill("1.000")
    labelled(page, day := "Pay on (optional)").press_sequentially("0101")
    for label, text in [("Total", "1250"), ("Discount", "1000"), (day, "0027-01-01"), (day, "2027-01-01")]:
        button(page, "Approve").click()
        expect(labelled(page, label)).to_be_focused()
        labelled(page, label).fill(text)
    button(page, "Approve").click()
    sent = single.designer.until(run, "succeeded")["outputs"][0]["value"]
    assert sent == {"total": 1250, "rate": 1.125, "discount": 1000, "pay_on": "2027-01-01"}


def test_the_revise_loop_shows_what_changed_with_earlier_comments(visit, single):
    outcomes = ["send", {"name": "revise", "label": "Ask for changes", "needs_comment": True}]
    nodes = {
        "check": documents.node("review", title="Send this reply?", outcomes=outcomes, editable=[]),
        "redo": documents.setting(reply="We will refund {{ nodes.check.decision.comment }} this week."),
    }
    workflow = documents.document("start > check:send > done; check:revise > redo > check", **nodes)
    run = single.designer.run(workflow, {"reply": "We will refund nothing this week."})
    page = visit("reviewer", f"/inbox/{single.reviewer.reviews(run)[0]['id']}?workflow={run['workflow']}")
    button(page, "Ask for changes").click()
    expect_text(page, "Say why")
    expect(labelled(page, "Comment (needed for Ask for changes)")).to_be_focused()
    page.keyboard.type("half")
    button(page, "Ask for changes").click()
    link(page, "Next review").click()

    rounds = page.get_by_role("region", name="Earlier rounds")
    expect(rounds.locator("del")).to_have_text("nothing")
    expect(rounds.locator("ins")).to_have_text("half")
    expect(rounds).to_contain_text("reviewer: half")
    expect_accessible(page)
    button(page, "Send").click()
    assert single.designer.until(run, "succeeded")["outputs"] == [{"reply": "We will refund half this week."}]


def test_a_half_typed_answer_survives_a_reload_and_errors_stand_at_their_fields(visit, single):
    fields = [{"name": "days", "type": "integer"}, {"name": "centre", "type": "choice", "choices": ["Sales"]}]
    instructions = "| Limit |\n|--:|\n| **{{ input.note }}** |"
    run, review = ask(single, {"note": "<i>a</i>"}, fields=fields, instructions=instructions)
    page = visit("reviewer", f"/inbox/{review['id']}")
    expect(page.locator("td strong")).to_have_text("<i>a</i>")
    typed = {"Note": "b", "Days": "soon", "Comment (optional)": "Half a thought"}
    for label, text in typed.items():
        labelled(page, label).fill(text)
    page.reload()
    for label, text in typed.items():
        expect(labelled(page, label)).to_have_value(text)
    button(page, "Approve").click()
    expect(labelled(page, "Days")).to_have_accessible_description("This must be a whole number, not 'soon'.")
    expect(labelled(page, "Centre")).to_have_accessible_description("This is required.")
    labelled(page, "Days").fill("30")
    labelled(page, "Centre").select_option("Sales")
    button(page, "Approve").click()
    assert single.designer.until(run, "succeeded")["outputs"][0]["value"] == {
        "note": "b",
        "days": 30,
        "centre": "Sales",
    }


def test_triage_by_keyboard(visit, single):
    workflow = single.designer.publish(reporting(title="Invoice {{ input }}"))
    runs = [single.designer.start(workflow, name) for name in "ABC"]
    page = visit("reviewer", f"/inbox?workflow={workflow}&sort=oldest")
    expect(page.locator(".inbox-item")).to_have_count(3)
    for keys, title in [("j", "A"), ("j", "B"), ("k", "A"), ("1 Enter", "B"), ("Enter m 1 j Escape 2 Enter", "C")]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.get_by_role("heading", name=f"Invoice {title}")).to_be_visible()
    page.keyboard.press("c")
    expect(page.get_by_role("article")).to_contain_text("Claimed by you")
    decisions = [single.designer.until(run, "succeeded")["outputs"][0]["decision"] for run in runs[:2]]
    assert [(each["outcome"], each["comment"]) for each in decisions] == [("approve", ""), ("reject", "1j")]


def test_a_review_is_claimed_taken_over_and_reassigned(visit, single):
    people = staff(single)
    _, review = ask(single, groups=["Accounts"])
    people.auditor.expect(204, "POST", path_of(review, "claim"), {})
    page = visit("clerk", f"/inbox/{review['id']}")
    expect_text(page, "auditor is working on this review")
    button(page, "Take over").click()
    expect(button(page, "Approve")).to_be_visible()
    button(page, "Reassign").click()
    labelled(page, "Groups").fill("mana")
    button(page, "Add Managers").click()
    expect_accessible(page)
    button(page.get_by_role("dialog"), "Reassign").click()
    expect_text(page, "Reassigned to Managers")
    assert people.controller.read(path_of(review))["may"]["decide"]
    page.go_back()
    expect_text(page, "This review is not with you")


def test_a_designer_picks_assignees_and_options_of_outcomes(visit, single):
    staff(single)
    workflow = single.designer.create(documents.approval())
    page = visit("designer", f"/workflows/{workflow}")
    page.locator('.react-flow__node[data-id="check"]').click()
    labelled(page, "Assign to groups").fill("acc")
    button(page, "Add Accounts").first.click()
    labelled(page, "Assign to people").fill("{{ input.manager }}")
    page.keyboard.press("Enter")
    button(page, "Options of outcome 2").click()
    labelled(page, "Needs a comment").check()
    expected = {
        "groups": ["Accounts"],
        "people": ["{{ input.manager }}"],
        "outcomes": ["approve", {"name": "reject", "needs_comment": True}],
    }
    eventually(
        lambda: single.designer.read(f"/api/workflows/{workflow}/")["document"]["nodes"][1]["config"] == expected
    )


def test_an_admin_adds_a_channel_and_tries_it(visit, single, remote):
    staff(single)
    page = visit("admin", "/notices")
    button(page, "Add a channel").click()
    labelled(page, "Name").fill("#accounts")
    labelled(page, "Webhook address").fill(f"{remote.url}/hook")
    expect(labelled(page, "A run fails")).to_be_checked()
    labelled(page, "About").select_option("Accounts")
    expect(labelled(page, "A run fails")).not_to_be_checked()  # it would never reach a group's channel
    button(page, "Save").click()
    button(page, "Send a test").click()
    eventually(lambda: any(call.json["event"] == "test" for call in remote.calls))
    expect(page.get_by_text("Sent", exact=True).first).to_be_visible()
    expect_accessible(page)
    for name in ("Change", "Remove", "Yes, remove it"):
        button(page, name).click()
    expect_text(page, "Add a channel to post")
