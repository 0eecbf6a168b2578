"""The workflow's own settings, and running the live version beside a changed draft."""

from playwright.sync_api import expect

from tests.browser.gestures import button, expect_run, expect_saved, expect_text, labelled, node
from tests.triggers.helpers import add_trigger, orders, runs_of


def test_only_a_usable_limit_on_supersteps_is_saved(visit, single):
    workflow = single.designer.create(orders())
    page = visit("designer", f"/workflows/{workflow}")
    labelled(page, "Most supersteps in a run").fill("40")
    labelled(page, "Most supersteps in a run").fill("0")
    expect_text(page, "Use a whole number")
    expect_saved(page)
    assert single.designer.read(f"/api/workflows/{workflow}/")["document"]["max_supersteps"] == 40


def test_the_live_version_runs_with_its_own_fields_while_the_draft_differs(visit, single):
    workflow = single.designer.publish(orders())
    page = visit("designer", f"/workflows/{workflow}")
    node(page, "start").click()
    labelled(page, "Name").first.fill("reference")
    expect_saved(page)
    button(page, "Run").click()
    dialog = page.get_by_role("dialog")
    expect(labelled(dialog, "Reference")).to_be_visible()
    dialog.get_by_role("radio", name="Live version 1").click()
    labelled(dialog, "Id").fill("7")
    labelled(dialog, "Total").fill("5")
    button(dialog, "Run version 1").click()
    expect_run(page, "Succeeded")
    assert [run["title"] for run in runs_of(single.designer, workflow)] == ["Order 7"]
    assert single.designer.read(f"/api/workflows/{workflow}/")["published"]["number"] == 1


def test_a_trigger_without_an_address_can_be_given_one(visit, single):
    workflow = single.designer.publish(orders())
    old = add_trigger(single.designer, workflow, "webhook")["url"]
    listing = single.designer.read(f"/api/workflows/{workflow}/triggers/")
    listing["results"][0]["url"] = None
    page = visit("designer", "/")
    page.route("**/api/workflows/*/triggers/", lambda route: route.fulfill(json=listing))
    page.goto(f"/workflows/{workflow}/triggers")
    button(page, "Replace address").click()
    page.unroute_all(behavior="wait")
    button(page.get_by_role("dialog"), "Replace address").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(labelled(page, "Address")).not_to_have_value(old)
