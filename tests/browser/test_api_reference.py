from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import button
from tests.support.documents import approval


def test_the_api_is_browsed_and_tried_with_nothing_from_another_host(visit, single):
    run = single.designer.run(approval())
    page, fetched = visit("designer", "/runs"), []
    assert not page.evaluate("performance.getEntriesByType('resource').some(({ name }) => name.includes('swagger'))")
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/docs/")
    call = page.locator(".opblock", has_text="/api/runs/{id}/cancel/")
    call.wait_for()
    expect_accessible(page)
    call.get_by_role("button").first.click()
    button(call, "Try it out").click()
    call.get_by_placeholder("id").fill(run["id"])
    button(call, "Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text('"cancelled"')
    assert all(url.startswith((single.url, "data:")) for url in fetched)


def test_someone_who_is_not_signed_in_is_told_to(new_page, single):
    page = new_page(single.url)
    page.goto("/api/docs/")
    expect(page.get_by_role("banner")).to_contain_text("Sign in")
