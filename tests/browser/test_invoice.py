"""The invoice template, drawn from an empty canvas as a new user would."""

import json

from playwright.sync_api import expect

from tests.browser.editing import pick, saved
from tests.browser.gestures import button, centre, drag, expect_run, labelled, node
from tests.support.processes import ROOT

TEMPLATE = json.loads((ROOT / "examples/templates/invoice-approval.json").read_text(encoding="utf-8"))
SETTINGS = {each["id"]: each.get("config", {}) for each in TEMPLATE["nodes"]}


def add_next(page, label, id, name):
    before = page.locator(".node").count()
    page.keyboard.press("n")
    pick(page, label)
    expect(page.locator(".node")).to_have_count(before + 1)
    call(page, id, name)


def call(page, id, name):
    labelled(page, "Node name").fill(name)
    labelled(page, "Node id").fill(id)
    page.keyboard.press("Enter")
    expect(node(page, id)).to_be_visible()


def go_to(page, name):
    button(page, "Find a node").click()
    pick(page, name)
    expect(labelled(page, "Node name")).to_have_value(name)
    expect(page.locator(".react-flow__node.selected")).to_be_focused()


def reveal(page, label):
    """The setting, with every section unfolded."""
    for summary in page.locator(".inspector details:not([open]) > summary").element_handles():
        summary.click()
    return labelled(page, label)


def draw_reviews(page):
    add_next(page, "Review", "two", "Two approvers")
    labelled(page, "Question").fill(SETTINGS["two"]["title"])
    expect(labelled(page, "Preview")).to_have_text("Pay 12.50 to SUPPLIER? (with example data)")
    reveal(page, "Deadline").fill("3")
    labelled(page, "Unit").first.select_option(label="days")
    button(page, "Duplicate node").click()
    expect(labelled(page, "Node id")).to_have_value("two_2")
    call(page, "one", "One approver")
    go_to(page, "Two approvers")
    reveal(page, "People who must agree").fill("2")


def draw_invoice(page):
    labelled(page, "Workflow name").fill("My invoices")
    node(page, "start").click()
    settings = page.get_by_role("complementary", name="Settings")
    for field in SETTINGS["start"]["fields"]:
        button(settings, "Add").click()
        labelled(settings, "Name").last.fill(field["name"])
        labelled(settings, "Type").last.select_option(label=field.get("type", "text"))
    page.keyboard.press("Escape")
    add_next(page, "Switch", "size", "How much?")
    labelled(page, "Port").fill("large")
    labelled(page, "When").fill("input.amount > 1000")
    page.keyboard.press("Escape")
    draw_reviews(page)
    for id in ("approved", "rejected", "overdue"):
        go_to(page, "Two approvers")
        add_next(page, "Set fields", id, id.title())
        button(settings, "Add").click()
        labelled(settings, "Name 1").fill("result")
        labelled(settings, "Value 1").fill(SETTINGS[id]["fields"]["result"])
    go_to(page, "Approved")
    add_next(page, "E-mail", "tell", "Tell the requester")
    for label in ("To", "Subject"):
        labelled(settings, label).fill(SETTINGS["tell"][label.lower()])
    go_to(page, "Tell the requester")
    add_next(page, "Output", "done", "Result")
    button(page, "Fit to the window").click()
    for edge in TEMPLATE["edges"]:
        if "one" in (edge["from"], edge["to"]) or edge["from"] in ("rejected", "overdue"):
            outlet = node(page, edge["from"]).locator(f'[data-port="{edge.get("port", "out")}"]')
            drag(page, centre(outlet), centre(node(page, edge["to"]).locator(".node-head")))
    button(page, "Tidy the layout").click()


def test_the_invoice_template_can_be_drawn_and_tested(visit, single):
    page = visit("designer", "/workflows")
    button(page, "New workflow").click()
    button(page, "Blank workflow").click()
    draw_invoice(page)

    def stored():
        return single.designer.read(f"/api/workflows/{page.url.rpartition('/')[2]}/")

    assert saved(page, stored)[1] == {f"{e['from']}:{e.get('port', 'out')}>{e['to']}" for e in TEMPLATE["edges"]}
    assert {(each["node"], each["setting"]) for each in stored()["problems"]} >= {("tell", "connection")}
    go_to(page, "Tell the requester")
    button(page, "Delete node").click()
    go_to(page, "Approved")
    page.keyboard.press("n")
    pick(page, "connect to result")

    button(page, "Run").click()
    for label, text in {"Supplier": "Paper mill", "Number": "7", "Amount": "120", "Requester": "buyer"}.items():
        labelled(page.get_by_role("dialog"), label).fill(text)
    button(page, "Test draft").click()
    page.get_by_role("article", name="Pay 120.00 to Paper mill?").get_by_role("button", name="Approve").click()
    expect_run(page, "Succeeded")
    expect(labelled(page, "Outputs")).to_contain_text("approved")
