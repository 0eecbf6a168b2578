"""axe-core over every screen as it first opens. Add a new screen to `screens`; test dialogs where they are used."""

from playwright.sync_api import expect

from tests.accounts.helpers import newcomer
from tests.browser.accessibility import serious_faults
from tests.support import documents
from tests.triggers.helpers import add_trigger, order_rows, orders, upload


def screens(single):
    workflow = single.designer.publish(documents.approval())
    run = single.designer.start(workflow, {"total": 250})
    batch = upload(single.designer, single.designer.publish(orders()), order_rows(3))
    return [
        *("/workflows", f"/workflows/{workflow}", f"/workflows/{workflow}/triggers"),
        *(f"/workflows/{workflow}/batches/new", f"/batches/{batch['id']}", "/runs", f"/runs/{run['id']}"),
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


def test_no_screen_for_the_signed_out_has_a_serious_fault(new_page, single):
    form = add_trigger(single.designer, single.designer.publish(orders()), "form", is_public=True)
    invitation = single.admin.expect(201, "POST", "/api/invitations/", {"role": "reviewer"})
    reset = single.admin.post(f"/api/users/{newcomer(single).user['id']}/reset-link/").json()
    page, faults = new_page(single.url), {}
    for path, action in {
        "/": "Sign in",
        form["path"]: "Send",
        invitation["path"]: "Create account",
        reset["path"]: "Save and sign in",
    }.items():
        page.goto(path)
        expect(page.get_by_role("button", name=action, exact=True)).to_be_visible()
        faults[action] = serious_faults(page)
    assert {action: found for action, found in faults.items() if found} == {}
