"""The dashboard's screen."""

import re

from playwright.sync_api import expect

from tests.accounts.helpers import unique
from tests.browser.gestures import button, expect_text, labelled
from tests.support.documents import approval, document, node, through
from tests.support.remote import reply


def figure(page, label):
    return page.locator(".dash-figure").filter(has_text=label).locator("strong")


def test_figures_are_live_and_open_their_runs_and_failures_are_retried_together(visit, single, remote):
    remote.script("/", reply(), reply(status=400))
    workflow = single.designer.publish(through(node("http", url=remote.url)))
    page = visit("designer", f"/dashboard?workflow={workflow}")
    expect_text(page, "No runs in this range")
    for _ in range(3):
        single.designer.start(workflow)
    expect(figure(page, "Failed")).to_have_text("2")
    expect_text(page, "33.3% success rate")

    for opener in (figure(page, "Failed"), page.locator(".dash-chart .dash-bar-failed path").last):
        opener.click()
        expect(page).to_have_url(re.compile(r"/runs\?.*status=failed"))
        expect(page.locator("tbody tr").first).to_contain_text("Failed")
        page.go_back()
    figure(page, "Succeeded").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.go_back()

    remote.script("/", reply())
    page.get_by_role("radio", name="7 days").click()
    button(page, "Retry the runs that failed at step").click()
    button(page, "Retry 2 runs").click()
    expect(figure(page, "Succeeded")).to_have_text("3")
    expect(page).to_have_url(re.compile("range=7d"))


def test_a_workflow_is_paused_limited_and_its_runs_cancelled(visit, single):
    name = unique("Refunds")
    workflow = single.designer.publish({**approval(), "name": name})
    runs = [single.designer.start(workflow) for _ in range(2)]
    page = visit("designer", f"/dashboard?workflow={workflow}")
    expect(figure(page, "Open reviews")).to_have_text("2")
    figure(page, "Open reviews").click()
    expect(page).to_have_url(re.compile(f"/inbox.*view=all&workflow={workflow}"))
    page.goto(f"/dashboard?workflow={workflow}")
    button(page, f"Manage {name}").click()
    labelled(page, "Pause triggers").click()
    labelled(page, "Concurrency limit").fill("4")
    button(page, "Save").click()
    expect(page.get_by_role("region", name="By workflow", exact=True)).to_contain_text("Triggers paused4 at once")
    button(page, f"Manage {name}").click()
    button(page, "Cancel unfinished").click()
    button(page, "Cancel 2 runs").click()
    expect(figure(page, "Open reviews")).to_have_text("0")
    assert [single.designer.reload(run)["status"] for run in runs] == ["cancelled"] * 2


def test_a_bulk_action_says_that_it_leaves_out_called_runs(visit, single):
    called = single.designer.publish(document("start > stop", stop=node("fail")))
    single.designer.until(single.designer.run(through(node("subworkflow", workflow=called))), "failed")
    page = visit("designer", f"/dashboard?workflow={called}")
    button(page, "Retry all failed").click()
    expect(button(page, "Retry 0 runs")).to_be_disabled()
    expect(page.get_by_role("dialog")).to_contain_text("retry the run that they are part of")
    expect(page.get_by_role("dialog")).not_to_contain_text("no such runs")


def test_a_viewer_has_no_controls_and_is_told_when_no_worker_is_alive(own_cluster, new_page):
    own_cluster.designer.run(approval())
    page = new_page(own_cluster.url, extra_http_headers={"Authorization": f"Bearer {own_cluster.viewer.token}"})
    page.goto("/dashboard")
    expect(page.get_by_role("region", name="Workers")).to_contain_text("Alive")
    expect(page.get_by_role("button", name="Manage")).to_have_count(0)
    own_cluster.worker.stop()
    expect(page.get_by_role("alert")).to_contain_text("No worker is alive")
