"""axe-core over every screen as it first opens. Add a new screen to `screens`; test dialogs where they are used."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.support import documents


def screens(single):
    workflow = single.designer.publish(documents.approval())
    run = single.designer.start(workflow, {"total": 250})
    return [
        *("/workflows", f"/workflows/{workflow}", f"/workflows/{workflow}/triggers"),
        *(f"/workflows/{workflow}/batches/new", "/runs", f"/runs/{run['id']}"),
        *("/inbox", f"/inbox/{single.admin.reviews(run)[0]['id']}", "/notices"),
        *("/dashboard", "/people", "/people/groups", "/audit", "/account", "/connections", "/forgot-password"),
    ]


def test_no_screen_has_a_serious_fault(visit, single):
    page, faults = visit("admin", "/"), {}
    for path in screens(single):
        page.goto(path)
        expect(page.get_by_role("heading", level=1).first).to_be_visible()
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        faults[path] = serious_faults(page)
    assert {path: found for path, found in faults.items() if found} == {}
