"""The run view when its connection is closed, dropped, silent or blocked."""

from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import button, expect_run, node
from tests.support import documents
from tests.support.processes import eventually

RUN_SOCKETS = "**/ws/runs/**"


def slow_run(single, remote):
    gate = remote.hold("/slow")
    return gate, single.designer.run(documents.through(documents.node("http", url=f"{remote.url}/slow")), wait=0)


def open_running(page, run):
    page.goto(f"/runs/{run['id']}")
    expect(node(page, "step")).to_have_attribute("data-status", "running")


def test_closing_the_tab_does_not_touch_the_run(visit, single, remote):
    gate, run = slow_run(single, remote)
    page = visit("designer", "/runs")
    open_running(page, run)
    page.close()
    gate.set()
    assert single.designer.until(run, "succeeded")["outputs"] == [{"ok": True}]


def test_the_view_catches_up_after_its_socket_drops_before_the_last_event(visit, single, remote):
    gate, run = slow_run(single, remote)
    page, sockets = visit("designer", "/runs"), []
    page.route_web_socket(RUN_SOCKETS, lambda socket: sockets.append(socket) or socket.connect_to_server())
    open_running(page, run)
    sockets[0].close()
    gate.set()
    single.designer.until(run, "succeeded")
    expect(node(page, "done")).to_have_attribute("data-status", "succeeded")
    while len(sockets) < 2:  # a poll may have caught up first
        page.wait_for_timeout(50)
    assert not sockets[-1].url.endswith("after=0")


def test_the_view_catches_up_when_its_socket_stays_open_but_goes_silent(visit, single, remote):
    gate, run = slow_run(single, remote)
    page, lost = visit("designer", "/runs"), []

    def pass_until_the_gate_opens(socket):
        socket.connect_to_server().on_message(lambda frame: (lost.append if gate.is_set() else socket.send)(frame))

    page.route_web_socket(RUN_SOCKETS, pass_until_the_gate_opens)
    open_running(page, run)
    gate.set()
    expect(node(page, "done")).to_have_attribute("data-status", "succeeded")
    assert lost


def test_without_websockets_the_view_polls_says_why_and_still_cancels(visit, single):
    run = single.designer.run(documents.approval())
    page = visit("designer", "/")
    page.add_init_script("window.WebSocket = class { static OPEN = 1; readyState = 3; close() {} }")
    page.goto(f"/runs/{run['id']}")
    expect(node(page, "check")).to_have_attribute("data-status", "waiting")
    expect(page.locator(".link-notice")).to_contain_text(f"STEPWELL_PUBLIC_URL must be {single.url}")
    page.context.set_offline(True)
    expect(page.locator(".link-notice")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator(".link-notice")).to_contain_text("Updating every 2 seconds")
    expect_accessible(page)
    button(page, "Cancel run").click()
    button(page.get_by_role("dialog"), "Cancel run").click()
    expect_run(page, "Cancelled")
    expect(node(page, "check")).to_have_attribute("data-status", "cancelled")
    eventually(lambda: single.reviewer.reviews(run) == [])
