import re
from datetime import UTC, datetime
from urllib.parse import urlencode
from uuid import uuid4

from playwright.sync_api import expect

from designer.runs.listing import Cursor
from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import button, expect_run, expect_text, labelled, link
from tests.server.test_run_list import orders


def test_runs_are_filtered_searched_and_paged_and_the_address_keeps_the_filters(visit, single):
    name = f"Orders {uuid4().hex[:6]}"
    workflow = single.designer.publish(orders(name))
    runs = [single.designer.start(workflow, {"title": f"Order {n}", "bad": n % 25 == 1}) for n in range(53)]
    page = visit("viewer", "/runs")
    rows = page.locator("tbody tr")
    button(page, "Any workflow").click()
    page.get_by_role("combobox", name="Search").fill(name)
    page.get_by_role("option", name=name).click()
    expect(button(page, name)).to_be_visible()
    expect(rows).to_have_count(50)
    expect_accessible(page)
    button(page, "Show more").click()
    expect(rows).to_have_count(53)

    labelled(page, "Status").select_option("failed")
    labelled(page, "Trigger").select_option("api")
    labelled(page, "Started").select_option(label="Last hour")
    expect(rows).to_contain_text(["Order 51", "Order 26", "Order 1"])
    page.get_by_role("searchbox").press_sequentially("order 2")
    expect(rows).to_have_count(1)
    expect(page).to_have_url(re.compile(rf"search=order\+2&workflow={workflow}&status=failed&trigger=api&since="))
    link(page, "Order 26").click()
    expect_run(page, "Failed")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("order 2")
    labelled(page, "Until").fill("2020-01-01T00:00")
    expect_text(page, "No run matches")
    expect_accessible(page)

    filters = {"workflow": workflow, "failed_node": "stop", "since": runs[2]["created_at"]}
    page.goto(f"/runs?{urlencode(filters)}")
    expect(rows).to_have_count(2)
    single.designer.start(workflow, {"title": "Order 99", "bad": True})
    expect(rows.first).to_contain_text("Order 99")
    page.set_viewport_size({"width": 390, "height": 800})
    expect_accessible(page)
    button(page, "Failed at stop").click()
    expect(rows).to_have_count(50)


def test_a_search_that_stopped_short_says_so_and_can_look_further(visit, single):
    run = single.designer.run(orders(), {"title": f"Order {uuid4()}", "bad": False})
    page = visit("viewer", "/runs")

    def stop_short(route):
        """As the server answers when it has examined 100,000 runs in vain."""
        if "cursor=" in route.request.url:
            return route.continue_()
        at = datetime.now(UTC)
        more = f"{route.request.url}&{urlencode({'cursor': Cursor(at, uuid4())})}"
        return route.fulfill(json={"results": [], "next": more, "searched_to": at.isoformat()})

    page.route(re.compile(r"/api/runs/\?search="), stop_short)
    page.get_by_role("searchbox").fill(run["title"])
    expect_text(page, "No run since")
    button(page, "Search older runs").click()
    expect(link(page, run["title"])).to_be_visible()
