"""docs/tutorial.md, step by step. With SAVE_SCREENSHOTS set to a folder, it saves the manual's pictures there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.editing import pick
from tests.browser.gestures import button, connect, expect_run, expect_saved, labelled, link, node
from tests.support.deployments import PASSWORD
from tests.support.processes import ROOT, Process, free_port


@pytest.fixture
def first_link(tmp_path):
    environment = {**os.environ, "STEPWELL_DATA": str(tmp_path / "data"), "STEPWELL_VENV": sys.prefix}
    server = Process([ROOT / "scripts/start", "--port", free_port()], tmp_path / "server.log", env=environment)
    try:
        yield server.wait_until(lambda: re.search(r"(http://\S+)/join#\S+(?=\n)", server.output()))
    finally:
        server.kill()


def photograph(page, name):
    if folder := os.environ.get("SAVE_SCREENSHOTS"):
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        page.wait_for_timeout(1500)  # for charts and the canvas to stop moving
        page.screenshot(path=Path(folder) / f"{name}.png", animations="disabled")


def join(page, invitation, role):
    page.goto(invitation)
    labelled(page, "Your name").fill(role.title())
    labelled(page, "Username").fill(role)
    labelled(page, "Password").fill(PASSWORD)
    button(page, "Create account").click()


def retype(field, text):
    """Key by key, so that completion and bracket closing get their chance to interfere."""
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)


def add_after(page, id, label):
    node(page, id).locator(".node-title").click()
    page.keyboard.press("n")
    pick(page, label)
    expect(labelled(page, "Node name")).to_have_attribute("placeholder", label)


def draw(page):
    button(page, "New workflow").click()
    button(page, "Blank workflow").click()
    labelled(page, "Workflow name").fill("Refunds")
    settings = page.get_by_role("complementary", name="Settings")
    node(page, "start").click()
    button(settings, "Add").click()
    retype(labelled(settings, "Name"), "amount")
    labelled(settings, "Type").select_option("number")
    add_after(page, "start", "Switch")
    retype(labelled(settings, "Port"), "large")
    retype(labelled(settings, "When"), "input.amount > 100")
    add_after(page, "switch", "Review")
    retype(labelled(settings, "Question"), "Refund {{ input.amount }}?")
    add_after(page, "review", "Output")
    retype(labelled(settings, "Value"), "{{ input.amount }}")
    button(page, "Close settings").click()
    page.keyboard.press("f")
    expect(node(page, "start")).to_be_in_viewport(ratio=1)
    connect(page, "switch", "default", "output")
    expect(page.locator(".react-flow__edge")).to_have_count(4)
    page.keyboard.press("l")
    expect_saved(page)
    expect(page.get_by_role("heading", name="No problems")).to_be_visible()


def start(page, amount, action):
    button(page, "Run").click()
    labelled(page.get_by_role("dialog"), "Amount").fill(amount)
    button(page.get_by_role("dialog"), action).click()


def call_webhook(page):
    link(page, "Workflows").first.click()
    link(page, "Refunds").click()
    link(page, "Triggers").click()
    button(page, "Add webhook").click()
    button(page, "Save").click()
    address = labelled(page, "Address").input_value()
    command = re.search(r"^curl .*", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.MULTILINE)[0]
    subprocess.run(["sh", "-c", command.replace("ADDRESS", address)], check=True)


def test_the_tutorial_can_be_followed(first_link, new_page):
    admin, reviewer = new_page(first_link[1]), new_page(first_link[1])
    join(admin, first_link[0], "admin")
    draw(admin)

    start(admin, "250", "Test draft")
    expect(node(admin, "review")).to_have_attribute("data-status", "waiting")
    button(admin, "Approve").click()
    expect(node(admin, "output")).to_have_attribute("data-status", "succeeded")
    button(admin, "Publish").click()
    admin.get_by_role("dialog").get_by_role("button", name="Publish").click()
    expect(admin.get_by_role("dialog")).to_have_count(0)

    link(admin, "People").click()
    button(admin, "Invite").click()
    button(admin, "Create link").click()
    join(reviewer, labelled(admin, "Invite link").input_value(), "reviewer")
    admin.keyboard.press("Escape")

    link(admin, "Workflows").click()
    link(admin, "Refunds").click()
    start(admin, "250", "Run")
    expect_run(admin, "Waiting")
    link(reviewer, "Refund 250?").click()
    labelled(reviewer, "Amount").fill("200")
    photograph(reviewer, "inbox")
    button(reviewer, "Approve").click()
    expect_run(admin, "Succeeded")
    expect(labelled(admin, "Outputs")).to_contain_text("200")
    photograph(admin, "run")

    call_webhook(admin)
    link(admin, "Dashboard").click()
    expect(link(admin, "Succeeded").locator("strong")).to_have_text("2")
    photograph(admin, "dashboard")

    admin.set_viewport_size({"width": 1720, "height": 880})
    link(admin, "Workflows").first.click()
    button(admin, "New workflow").click()
    admin.get_by_role("button", name="Invoice approval").click()
    node(admin, "two").click()
    expect(labelled(admin, "Question")).to_be_visible()
    photograph(admin, "editor")
