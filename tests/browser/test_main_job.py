"""From a first start to a finished run, as the README describes it."""

import os
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import (
    button,
    centre,
    connect,
    drag,
    drop_from_palette,
    expect_run,
    expect_text,
    labelled,
    link,
    node,
)
from tests.support.deployments import PASSWORD
from tests.support.installing import install_wheel
from tests.support.processes import ROOT, Process, free_port


@pytest.fixture(params=["checkout", "wheel"])
def first_link(request, tmp_path):
    environment = {**os.environ, "STEPWELL_DATA": str(tmp_path / "data"), "STEPWELL_VENV": sys.prefix}
    command = [ROOT / "scripts/start"] if request.param == "checkout" else [install_wheel(tmp_path), "serve"]
    server = Process([*command, "--port", free_port()], tmp_path / "server.log", env=environment, cwd=tmp_path)
    try:
        yield server.wait_until(lambda: re.search(r"(http://\S+)/join#\S+(?=\n)", server.output()))
    finally:
        server.kill()
    assert "Traceback" not in server.output()


def join(page, invitation, username):
    page.goto(invitation)
    labelled(page, "Username").fill(username)
    labelled(page, "Password").fill(PASSWORD)
    button(page, "Create account").click()


def draw_refund(page):
    link(page, "Workflows").click()
    button(page, "New workflow").click()
    button(page, "Blank workflow").click()
    labelled(page, "Workflow name").fill("Refund")
    settings = page.get_by_role("complementary", name="Settings")

    drag(page, centre(node(page, "start")), (380, 220))
    button(settings, "Add").click()
    labelled(settings, "Name").fill("price")
    labelled(settings, "Type").select_option("number")

    drop_from_palette(page, "Set fields", (560, 340))
    button(settings, "Add").click()
    labelled(settings, "Name 1").fill("total")
    labelled(settings, "Value 1").fill("{{ input.price * 2 }}")

    drop_from_palette(page, "Review", (740, 460))
    labelled(settings, "Question").fill("Refund {{ input.total }}?")

    drop_from_palette(page, "Output", (960, 620))
    labelled(settings, "Value").fill("{{ input.total }}")

    connect(page, "start", "out", "set")
    connect(page, "set", "out", "review")
    connect(page, "review", "approve", "output")
    expect(page.locator(".react-flow__edge")).to_have_count(3)


def test_a_workflow_is_drawn_run_reviewed_and_counted(first_link, new_page):
    admin, reviewer = new_page(first_link[1]), new_page(first_link[1])
    join(admin, first_link[0], "admin")
    link(admin, "People").click()
    button(admin, "Invite").click()
    button(admin, "Create link").click()
    join(reviewer, labelled(admin, "Invite link").input_value(), "reviewer")
    expect_text(reviewer, "Nothing is waiting for you")
    admin.keyboard.press("Escape")

    draw_refund(admin)
    button(admin, "Run").click()
    labelled(admin.get_by_role("dialog"), "Price").fill("125")
    with admin.expect_websocket(lambda socket: "/ws/runs/" in socket.url):
        button(admin, "Publish and run").click()
    expect(node(admin, "set")).to_have_attribute("data-status", "succeeded")
    expect(node(admin, "review")).to_have_attribute("data-status", "waiting")
    expect_run(admin, "Waiting")

    expect(reviewer.get_by_role("navigation").locator(".count")).to_have_text("1")
    link(reviewer, "Refund 250?").click()
    labelled(reviewer, "Total").fill("199.5")
    with reviewer.expect_request("**/decisions/") as decision:
        button(reviewer, "Approve").click()
    assert decision.value.post_data_json == {"outcome": "approve", "data": {"total": 199.5}, "revision": 1}
    expect_text(reviewer, "You decided: Approve")

    expect_run(admin, "Succeeded")
    expect(labelled(admin, "Outputs")).to_contain_text("199.5")
    expect(admin.locator(".react-flow__edge.taken")).to_have_count(3)
    link(admin, "Dashboard").click()
    expect(link(admin, "Succeeded").locator("strong")).to_have_text("1")
