"""Tests of the draft, runs of one node, pins, completion and previews."""

from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.editing import open_editor, pick, saved
from tests.browser.gestures import button, expect_run, expect_saved, expect_text, labelled, node
from tests.support import documents


def test_a_test_starts_from_a_form_and_its_reviews_are_answered_in_place(visit, single):
    page = visit("designer", "/workflows")
    button(page, "New workflow").click()
    page.get_by_role("button", name="Review a list of rows").click()
    button(page, "Run").click()
    labelled(page.get_by_role("dialog"), "Rows").fill('[{"name": "Desk"}]')
    expect_accessible(page)
    button(page, "Test draft").click()
    expect(node(page, "each")).to_have_attribute("data-status", "waiting")
    expect(page.get_by_role("article", name="Keep row 1?")).to_be_visible()
    expect_accessible(page)
    page.get_by_role("article").get_by_role("button", name="Keep").click()
    expect_run(page, "Succeeded")
    expect(labelled(page, "Outputs")).to_contain_text("Desk")
    expect(node(page, "done")).to_have_attribute("data-status", "succeeded")


def test_one_node_runs_and_its_pinned_output_feeds_completion_and_tests(visit, single):
    price = documents.setting(order="{{ {'total': input.qty * 3, 'unit price': 3} }}")
    page, stored = open_editor(visit, single, documents.through(price))
    dialog = page.get_by_role("dialog")
    node(page, "step").click()
    button(page, "Run this node").click()
    labelled(dialog, "Sample input").fill('{"qty": 14}')
    expect_accessible(page)
    button(dialog, "Run").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("42")

    page.get_by_role("radio", name="Settings").click()
    button(page, "Pin output").click()
    expect(labelled(dialog, "Output")).to_contain_text('"total": 42')
    button(dialog, "Pin").click()
    expect(node(page, "step").get_by_role("img", name="Pinned")).to_be_visible()
    expect_saved(page)  # completion works from the stored draft

    node(page, "done").click()
    labelled(page, "Value").clear()
    page.keyboard.type("{{ nodes.step.output.order.")
    options = page.get_by_role("listbox", name="Completions").get_by_role("option")
    expect(options).to_have_text(["total42", "unit price3"])
    options.last.click()
    page.keyboard.type(" * input.order.total }}")
    expect(labelled(page, "Value")).to_have_text('{{ nodes.step.output.order["unit price"] * input.order.total }}')
    expect(labelled(page, "Preview")).to_have_text("126")

    button(page, "Run").click()
    button(page, "Test draft").click()  # its input has no qty, so only the pin lets it through
    expect(labelled(page, "Outputs")).to_contain_text("126")
    page.get_by_role("radio", name="Settings").click()
    node(page, "step").click()
    button(page, "Unpin").click()
    assert "pin" not in saved(page, stored)[0]["step"]


def test_every_kind_has_an_accessible_form_and_opening_it_writes_nothing(visit, single):
    kinds = single.designer.read("/api/node-kinds/")
    nodes = {kind["name"]: documents.node(kind["name"], **kind["initial_config"]) for kind in kinds}
    page, stored = open_editor(visit, single, documents.document("start", **nodes))
    expect(node(page, "start")).to_be_visible()
    expect_accessible(page)
    for key in "?/n":
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        expect_accessible(page)
        page.keyboard.press("Escape")
    for kind in kinds:
        button(page, "Find a node").click()
        pick(page, kind["label"])
        expect_text(page, kind["description"])
        page.locator(".inspector details").evaluate_all("folds => folds.forEach((fold) => (fold.open = true))")
        expect(page.locator(".code-input:empty")).to_have_count(0)
        expect_accessible(page, within=".inspector")
    saved(page, stored)
    assert stored()["revision"] == 1


def test_a_workflow_is_picked_and_code_is_typed(visit, single):
    called = single.designer.publish({**documents.through(documents.setting()), "name": "Pick me"})
    document = documents.document(
        "start > call > code", call=documents.node("subworkflow"), code=documents.node("python")
    )
    page, stored = open_editor(visit, single, document)
    node(page, "call").click()
    labelled(page, "Workflow").click()
    page.get_by_role("combobox", name="Search").fill("Pick me")
    page.get_by_role("option", name="Pick me").click()
    expect(labelled(page, "Retries")).to_have_count(0)
    page.get_by_text("If it fails").click()
    labelled(page, "Retries").fill("2")
    node(page, "code").click()
    page.get_by_role("textbox", name="Code").fill("if input:")
    page.keyboard.press("Enter")
    page.keyboard.type("1")
    nodes = saved(page, stored)[0]
    assert (nodes["call"]["config"], nodes["code"]["config"]) == (
        {"workflow": called, "retries": 2},
        {"code": "if input:\n    1"},
    )


def test_a_value_written_as_json_is_previewed_as_it_will_be_sent(visit, single):
    pinned = {**documents.setting(), "pin": {"value": {"net price": 2.5, "tags": ["a"]}}}
    done = documents.node("output", value={"price": '{{ input["net price"] }}', "tags": "{{ input.tags }}"})
    page, _ = open_editor(visit, single, documents.document("start > step > done", step=pinned, done=done))
    node(page, "done").click()
    expect(labelled(page, "Preview")).to_have_text('{"price":2.5,"tags":["a"]}')


def test_a_test_says_where_a_node_inside_a_for_each_ran(visit, single):
    each, end = documents.node("for_each", items=[1, 2]), {**documents.node("output"), "parent": "each"}
    page, _ = open_editor(visit, single, documents.document("start > each:item > end", each=each, end=end))
    button(page, "Run").click()
    button(page, "Test draft").click()
    expect_run(page, "Succeeded")
    node(page, "end").click()
    expect_text(page, "This node runs once for each item")
    button(page, "Show the items").click()
    expect(page.get_by_role("link", name="Item 2 of 2")).to_be_visible()
