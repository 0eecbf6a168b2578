import re

from playwright.sync_api import expect

from tests.browser.editing import open_editor, placed, saved
from tests.browser.gestures import button, centre, drag, expect_saved, expect_text, labelled, node
from tests.support import documents

LARGE = 2**53 + 1
# Not `page.route`, which the save that a closing page sends may slip past.
CUT_OFF_SAVES = """{
  const send = fetch;
  window.fetch = (url, options) =>
    /(draft|renaming).$/.test(url) && !window.isServerBack ? Promise.reject(new TypeError()) : send(url, options);
}"""


def test_viewing_never_writes(visit, single):
    kinds = {kind: documents.node(kind) for kind in ("http", "review", "switch", "delay", "set", "join")}
    page, stored = open_editor(visit, single, documents.document("start > done", **kinds))
    revision = stored()["revision"]
    for id in ("start", "done", *kinds):
        node(page, id).click()
        expect(labelled(page, "Node id")).to_have_value(id)
    expect_saved(page)
    assert stored()["revision"] == revision


def test_values_keep_their_types_and_every_digit(visit, single):
    page, stored = open_editor(
        visit, single, documents.through(documents.setting(id=LARGE, code="250", n=1, whole=10.0))
    )
    node(page, "step").click()
    expect(labelled(page, "Value 1")).to_have_text(str(LARGE))
    labelled(page, "Value 3").clear()
    labelled(page, "Value 3").press_sequentially("12.50")
    expect_saved(page)
    fields = stored()["document"]["nodes"][1]["config"]["fields"]
    assert repr(fields) == repr({"id": LARGE, "code": "250", "n": 12.5, "whole": 10.0})


def test_edges_follow_a_renamed_port_and_go_with_a_deleted_node(visit, single):
    page, stored = open_editor(visit, single, documents.approval())
    node(page, "check").click()
    labelled(page, "Outcomes 1").fill("")
    labelled(page, "Outcomes 1").press_sequentially("pay")
    expect_saved(page)
    assert stored()["document"]["edges"][1] == {"from": "check", "port": "pay", "to": "done"}
    node(page, "done").click()
    page.keyboard.press("Delete")
    expect(node(page, "done")).to_have_count(0)
    expect_saved(page)
    assert len(stored()["document"]["edges"]) == 1


def test_a_problem_shows_at_its_field_and_stops_publishing(visit, single):
    page, stored = open_editor(visit, single, documents.document("start"))
    button(page, "HTTP request").click()
    expect(labelled(page, "URL")).to_have_accessible_description("This is required.")
    expect(node(page, "http").get_by_role("img", name="This is required")).to_be_visible()
    button(page, "Publish").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 problem to fix first")
    assert stored()["published"] is None


def test_a_stale_tab_keeps_its_edits_and_overwrites_nothing(visit, single):
    page, stored = open_editor(visit, single, documents.approval())
    expect_saved(page)
    theirs = {"revision": stored()["revision"], "document": {**documents.approval(), "name": "Theirs"}}
    single.admin.expect(200, "PUT", f"/api/workflows/{stored()['id']}/draft/", theirs)
    labelled(page, "Workflow name").fill("Mine")
    expect_text(page, "admin saved a newer draft")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    button(page, "Save mine as a copy").click()
    expect(labelled(page, "Workflow name")).to_have_value("Mine (copy)")
    assert stored()["name"] == "Theirs"


def test_a_viewer_can_change_nothing(visit, single):
    page, _ = open_editor(visit, single, documents.approval(), "viewer")
    node(page, "check").click()
    expect(labelled(page, "Question")).to_be_disabled()
    page.keyboard.press("Delete")
    drag(page, centre(node(page, "check")), (400, 200))
    expect(node(page, "check")).to_be_visible()
    expect(button(page, "Publish")).to_have_count(0)


def test_a_stale_tab_can_take_the_newer_draft(visit, single):
    page, stored = open_editor(visit, single, documents.approval())
    expect_saved(page)
    theirs = {"revision": stored()["revision"], "document": {**documents.approval(), "name": "Theirs"}}
    single.admin.expect(200, "PUT", f"/api/workflows/{stored()['id']}/draft/", theirs)
    labelled(page, "Workflow name").fill("Mine")
    button(page, "Discard mine and load theirs").click()
    expect(labelled(page, "Workflow name")).to_have_value("Theirs")
    expect_saved(page)


def reload_and_let_the_server_return(page):
    expect_text(page, "will be saved when the server is back")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator(".save-state")).to_have_text("Not saved")
    page.evaluate("window.isServerBack = true")
    expect_saved(page)


def test_edits_made_while_the_server_is_away_outlive_a_reload(visit, single):
    page, stored = open_editor(visit, single, documents.approval())
    page.add_init_script(CUT_OFF_SAVES)
    page.reload()
    labelled(page, "Workflow name").fill("Offline")
    reload_and_let_the_server_return(page)
    assert stored()["name"] == "Offline"


def test_expressions_follow_a_port_that_was_renamed_while_the_server_was_away(visit, single):
    document = documents.approval()
    document["nodes"][2]["config"]["value"] = "{{ nodes.check.port == 'approve' }}"
    page, stored = open_editor(visit, single, document)
    page.add_init_script(CUT_OFF_SAVES)
    page.reload()
    node(page, "check").click()
    labelled(page, "Outcomes 1").fill("pay")
    node(page, "done").click()
    reload_and_let_the_server_return(page)
    assert stored()["document"]["nodes"][2]["config"]["value"] == "{{ nodes.check.port == 'pay' }}"


def test_a_port_whose_name_is_cleared_for_a_while_is_saved_and_followed(visit, single):
    document = documents.approval()
    document["nodes"][2]["config"]["value"] = "{{ nodes.check.port == 'approve' }}"
    page, stored = open_editor(visit, single, document)
    node(page, "check").click()
    for name in ("", "pay"):
        labelled(page, "Outcomes 1").fill(name)
        labelled(page, "Node name").click()
    labelled(page, "Node name").fill("Later work")
    nodes, edges = saved(page, stored)
    assert (nodes["check"]["name"], "check:pay>done" in edges) == ("Later work", True)
    assert nodes["done"]["config"]["value"] == "{{ nodes.check.port == 'pay' }}"


def test_a_duration_in_tenths_of_an_hour_is_whole_seconds(visit, single):
    page, stored = open_editor(visit, single, documents.through(documents.node("delay", seconds=3600)))
    node(page, "step").click()
    labelled(page, "Wait for").fill("1.1")
    assert saved(page, stored)[0]["step"]["config"] == {"seconds": 3960}


def test_shortcuts_work_on_a_keyboard_with_no_latin_letters(visit, single):
    page, stored = open_editor(visit, single, documents.through(documents.setting()))
    node(page, "step").click()
    page.keyboard.press("Delete")
    assert "step" not in saved(page, stored)[0]
    control_z = {"type": "keyDown", "modifiers": 2, "key": "я", "code": "KeyZ"}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", control_z)
    assert "step" in saved(page, stored)[0]


def test_the_list_of_problems_jumps_to_a_node(visit, single):
    start = documents.node("start", fields=[{"name": "code"}])
    document = documents.document("start > size", start=start, size=documents.switch(big="input.code > 1"))
    page, _ = open_editor(visit, single, placed(document, start=(0, 0), size=(300, 0)))
    page.get_by_role("button", name="input.code is text").click()
    expect(labelled(page, "When")).to_have_accessible_description(re.compile("compared with a number"))
    labelled(page, "When").fill("nodes.gone.output")
    expect(node(page, "size").get_by_role("img", name="no node has that id")).to_be_visible()


def test_renaming_an_id_or_a_port_updates_edges_and_expressions(visit, single):
    document = documents.approval()
    document["nodes"][2]["config"]["value"] = "nodes.check: {{ nodes.check.port == 'approve' }}"
    page, stored = open_editor(visit, single, document)
    node(page, "check").click()
    labelled(page, "Node id").fill("done")
    page.keyboard.press("Enter")
    expect_text(page, "Another node has the id 'done'")
    labelled(page, "Node id").fill("boss")
    page.keyboard.press("Enter")
    expect(node(page, "boss")).to_be_visible()
    labelled(page, "Outcomes 1").fill("")
    page.keyboard.type("rejected?")  # on its way, it is the other outcome's name
    node(page, "done").click()
    expect(labelled(page, "Value")).to_have_text("nodes.check: {{ nodes.boss.port == 'rejected?' }}")
    assert saved(page, stored)[1] == {"start:out>boss", "boss:rejected?>done"}
    assert stored()["problems"] == []


def test_a_reviewers_pages_load_none_of_the_editor(visit, single):
    run = single.designer.run(documents.approval(title="Light enough?"))
    page = visit("reviewer", f"/inbox/{single.reviewer.reviews(run)[0]['id']}")
    expect(page.get_by_role("article", name="Light enough?")).to_be_visible()
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    scripts = "".join(page.request.get(url).text() for url in loaded if url.endswith(".js"))
    assert [mark in scripts for mark in ("review-outcomes", "react-flow__", "cm-content")] == [True, False, False]
