"""Every template, from the list to the end of a run."""

import pytest

from tests.nodes.helpers import configure, connect, connect_model, open_reviews, problems, template, whole
from tests.runtime.scripted_model import calls, says
from tests.support.processes import eventually

MODEL, MAIL, MCP = "A model connection", "An e-mail connection", "An MCP connection"
INVOICE = {"supplier": "Paper mill", "number": "A-7", "amount": "1200.5", "requester": "buyer@example.com"}
TICKET = {"email": "customer@example.com", "subject": "Charged twice", "message": "Please refund one."}


def test_each_template_says_what_it_needs_and_lacks_nothing_else(single):
    listed = single.designer.read("/api/templates/")
    assert listed[0]["name"] == "first-steps"
    assert {each["name"]: each["needs"] for each in listed} == {
        "first-steps": [],
        "reviewed-rows": [],
        "invoice-approval": [MAIL],
        "draft-review-revise": [MODEL],
        "ticket-triage": [MODEL, MAIL],
        "agent-with-tools": [MODEL, MCP],
    }
    for each in listed:
        found = [problem for problem in problems(single, each["document"]) if not problem["setting"].endswith("tool")]
        assert {problem["message"] for problem in found} == {f"Choose a{need[1:]}." for need in each["needs"]}
        assert all("position" in node for node in each["document"]["nodes"])


def test_first_steps(single):
    workflow = single.designer.publish(template(single, "first-steps"))
    assert single.designer.start(workflow, {"purpose": "Tea", "amount": "4"})["outputs"] == [{"paid": 4}]
    run = single.designer.start(workflow, {"purpose": "Train", "amount": 180})
    single.reviewer.decide(open_reviews(single, run)[0], data={"purpose": "Train", "amount": 150})
    assert single.designer.until(run, "succeeded")["outputs"] == [{"paid": 150}]
    run = single.designer.start(workflow, {"purpose": "Yacht", "amount": 10**6})
    single.reviewer.decide(open_reviews(single, run)[0], "reject", comment="No")
    assert single.designer.until(run, "succeeded")["outputs"] == [{"paid": 0, "reason": "No"}]


def test_a_large_invoice_needs_two_approvers(single, postbox):
    document = template(single, "invoice-approval", email=connect(single, "smtp", **postbox.config))
    run = single.designer.run(document, INVOICE)
    (review,) = open_reviews(single, run)
    single.reviewer.decide(review)
    assert (single.designer.settle(run)["status"], postbox.messages) == ("waiting", [])
    single.colleague.decide(review)
    assert single.designer.until(run, "succeeded")["outputs"][0]["result"] == "approved"
    assert [(mail["To"], mail["Subject"]) for mail in postbox.messages] == [
        ("buyer@example.com", "Invoice A-7 was approved")
    ]


@pytest.mark.parametrize("result", ["rejected", "not decided in time"])
def test_an_invoice_that_is_not_approved(single, postbox, result):
    document = template(single, "invoice-approval", email=connect(single, "smtp", **postbox.config))
    configure(document, "two", deadline=0.1)
    run = single.designer.run(document, {**INVOICE, "amount": 5} if result == "rejected" else INVOICE)
    if result == "rejected":
        single.reviewer.decide(open_reviews(single, run)[0], "reject", comment="Paid already")
    assert single.designer.until(run, "succeeded")["outputs"][0]["result"] == result
    assert ("Paid already" in postbox.messages[0].get_content()) == (result == "rejected")


def test_ticket_triage(stepwell, model, postbox):
    chat, mail = connect_model(stepwell, model), connect(stepwell, "smtp", **postbox.config)
    workflow = stepwell.designer.publish(template(stepwell, "ticket-triage", classify=chat, agent=chat, email=mail))
    model.script(says({"category": "billing"}), says("Sorry about that."), says({"category": "spam"}))
    run = stepwell.designer.start(workflow, TICKET)
    (review,) = open_reviews(stepwell, run)
    shown = whole(stepwell, review)["data"]
    assert (shown["reply"], "billing" in model.requests[1]["messages"][0]["content"]) == ("Sorry about that.", True)
    stepwell.reviewer.decide(review, "send", data={**shown, "reply": "Refunded."})
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [{"category": "billing", "reply": "Refunded."}]
    assert stepwell.designer.start(workflow, TICKET)["outputs"] == [{"category": "spam", "reply": None}]
    (sent,) = postbox.messages
    assert (sent["To"], sent["Subject"], sent.get_content().strip()) == (
        "customer@example.com",
        "Re: Charged twice",
        "Refunded.",
    )


def test_draft_review_revise(single, model):
    model.script(says("First"), says("Second"), says("Third"))
    document = template(single, "draft-review-revise", agent=connect_model(single, model))
    run = single.designer.run(document, {"topic": "wells", "audience": "travellers"})
    for wish in ("Shorter", "Warmer"):
        single.reviewer.decide(open_reviews(single, run)[0], "revise", comment=wish)
    single.reviewer.decide(open_reviews(single, run)[0])
    assert single.designer.until(run, "succeeded")["outputs"] == ["Third"]
    assert model.requests[2]["messages"][1]["content"] == "The article:\nSecond\n\nThe editor asks:\nWarmer"


def test_reviewed_rows(single):
    run = single.designer.run(template(single, "reviewed-rows"), {"rows": [{"n": 1}, {"n": 2}, {"n": 3}]})
    listed = f"/api/runs/?parent={run['id']}"
    items = eventually(lambda: len(found := single.designer.read(listed)["results"]) == 3 and found)
    reviews = {review["title"]: review for item in items for review in open_reviews(single, item)}
    single.reviewer.decide(reviews["Keep row 3?"], "keep", data={"n": 30})
    single.reviewer.decide(reviews["Keep row 2?"], "drop")
    single.reviewer.decide(reviews["Keep row 1?"], "keep")
    assert single.designer.until(run, "succeeded")["outputs"] == [[{"n": 1}, {"n": 30}]]


def test_agent_with_tools(single, model, shop):
    document = template(single, "agent-with-tools", agent=connect_model(single, model))
    tools = connect(single, "mcp", url=shop.url)
    for slot, name in zip(document["nodes"][2]["config"]["mcp_tools"], ("find_order", "refund"), strict=True):
        slot.update(connection=tools, tool=name)
    model.script(calls(("find_order", {"number": 7})), calls(("refund", {"number": 7, "amount": 40})), says("Done"))
    run = single.designer.run(document, {"request": "Refund order 7"})
    single.reviewer.decide(open_reviews(single, run)[0])
    assert single.designer.until(run, "succeeded")["outputs"] == ["Done"]
    assert shop.calls == [("find_order", 7), ("refund", 7, 40)]
