"""Publishing, history, files and the archive."""

import json

from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.editing import open_editor, saved
from tests.browser.gestures import button, expect_run, expect_text, labelled, node
from tests.support import documents


def published_editor(visit, single):
    workflow = single.designer.publish(documents.approval(title="Pay?"))
    path = f"/api/workflows/{workflow}/"
    return visit("designer", f"/workflows/{workflow}"), path, lambda: single.designer.read(path)


def test_publishing_shows_a_colleagues_unfinished_changes(visit, single):
    page, path, stored = published_editor(visit, single)
    theirs = documents.document(
        "start > check:approve > half", check=documents.node("review", title="Pay?"), half=documents.setting()
    )
    single.admin.expect(200, "PUT", f"{path}draft/", {"revision": 1, "document": theirs})
    page.reload()
    node(page, "check").click()
    labelled(page, "Question").fill("Pay now?")
    button(page, "Run").click()
    button(page, "Publish and run").click()

    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("This includes changes by admin")
    for id, difference in {"half": "added", "done": "removed", "check": "changed"}.items():
        expect(node(dialog, id)).to_have_attribute("data-difference", difference)
    expect(dialog.locator(".difference", has_text="Question")).to_have_text("ChangedQuestiondesignerPay?Pay now?")
    expect(dialog.locator(".difference", has_text="Set fields node")).to_contain_text("admin")
    expect_accessible(page)

    single.admin.expect(200, "PUT", f"{path}draft/", {"revision": stored()["revision"], "document": theirs})
    button(dialog, "Publish and run").click()
    expect(dialog.get_by_role("alert")).to_contain_text("saved by admin")
    assert stored()["published"]["number"] == 1


def test_run_never_starts_a_version_that_a_colleague_just_published(visit, single):
    page, path, stored = published_editor(visit, single)
    button(page, "Run").click()
    single.admin.expect(200, "PUT", f"{path}draft/", {"revision": 1, "document": documents.approval()})
    single.admin.expect(201, "POST", f"{path}publish/")
    button(page.get_by_role("dialog"), "Run").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    assert single.designer.read(f"/api/runs/?workflow={stored()['id']}")["results"] == []
    page.reload()
    button(page, "Run").click()
    button(page.get_by_role("dialog"), "Run").click()
    expect_run(page, "Waiting")


def test_versions_are_compared_and_restored(visit, single):
    page, _, stored = published_editor(visit, single)
    dialog = page.get_by_role("dialog")
    node(page, "check").click()
    labelled(page, "Question").fill("Second?")
    button(page, "Publish").click()
    button(dialog, "Publish").click()
    expect_text(page, "Published v2")
    labelled(page, "Question").fill("Third?")

    button(page, "History").click()
    expect(dialog.locator("del, ins")).to_have_text(["Second?", "Third?"])
    dialog.get_by_role("button", name="Version 1 designer").click()
    dialog.get_by_role("combobox", name="Compare version 1 with").select_option("2")
    expect(dialog.locator("del, ins")).to_have_text(["Pay?", "Second?"])
    expect_accessible(page)
    button(dialog, "Restore version 1").click()
    expect(labelled(page, "Question")).to_have_text("Pay?")
    assert (saved(page, stored)[0]["check"]["config"], stored()["published"]["number"]) == ({"title": "Pay?"}, 2)
    button(page, "Undo").click()
    expect(labelled(page, "Question")).to_have_text("Third?")

    button(page, "History").click()
    button(dialog, "Restore version 2").click()
    expect_text(page, "Published v2")
    assert not stored()["has_changes"]


def choose(page, menu, item):
    button(page, menu).click()
    page.get_by_role("menuitem", name=item).click()


def test_a_workflow_is_exported_imported_duplicated_and_archived(visit, single, tmp_path):
    page, _ = open_editor(visit, single, documents.approval())
    labelled(page, "Workflow name").fill("Travels well")
    with page.expect_download() as download:
        choose(page, "More actions", "Export")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert (file.name, json.loads(file.read_text())["name"]) == ("travels-well.json", "Travels well")

    choose(page, "More actions", "Duplicate")
    expect(labelled(page, "Workflow name")).to_have_value("Travels well (copy)")
    choose(page, "More actions", "Archive")
    expect_text(page, "This workflow is archived")
    expect(labelled(page, "Palette")).to_have_count(0)

    page.goto("/workflows")
    page.get_by_role("radio", name="Archived").click()
    expect(page.get_by_role("link", name="Travels well")).to_have_text(["Travels well (copy)"])
    expect_accessible(page)
    choose(page, "Actions for Travels well (copy)", "Bring back")
    expect(page.get_by_role("link", name="Travels well")).to_have_count(0)

    button(page, "New workflow").click()
    (broken := tmp_path / "broken.json").write_text(file.read_text()[:-20])
    page.locator("input[type=file]").set_input_files(broken)
    expect(page.get_by_role("alert")).to_contain_text("It is not valid JSON")
    expect(page.get_by_role("button", name="Invoice approval")).to_contain_text("Needs")
    expect_accessible(page)
    page.locator("input[type=file]").set_input_files(file)
    expect(labelled(page, "Workflow name")).to_have_value("Travels well")
