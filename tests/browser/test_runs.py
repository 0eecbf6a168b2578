from playwright.sync_api import expect

from tests.browser.gestures import button, expect_run, node
from tests.support import documents
from tests.support.remote import reply


def test_a_failed_run_says_why_and_can_be_retried(visit, single, remote):
    remote.script("/pay", reply("No funds", 402), reply("paid"))
    run = single.designer.run(documents.through(documents.node("http", url=f"{remote.url}/pay")))
    page = visit("designer", f"/runs/{run['id']}")
    expect(node(page, "step")).to_have_attribute("data-status", "failed")
    expect(page.get_by_role("alert")).to_contain_text("No funds")
    button(page, "Retry").click()
    expect(page.get_by_label("Outputs")).to_contain_text("paid")
    expect(node(page, "step")).to_have_attribute("data-status", "succeeded")


def test_a_run_is_followed_and_cancelled_without_websockets(visit, single):
    run = single.designer.run(documents.approval())
    page = visit("designer", "/")
    page.add_init_script("window.WebSocket = class { static OPEN = 1; readyState = 3; close() {} }")
    page.goto(f"/runs/{run['id']}")
    expect(node(page, "check")).to_have_attribute("data-status", "waiting")
    button(page, "Cancel run").click()
    button(page.get_by_role("dialog"), "Cancel run").click()
    expect_run(page, "Cancelled")
    expect(node(page, "check")).to_have_attribute("data-status", "cancelled")
