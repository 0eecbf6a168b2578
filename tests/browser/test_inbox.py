from playwright.sync_api import expect

from tests.browser.gestures import button
from tests.support import documents

LARGE = 2**53 + 1
PHONE = {"width": 390, "height": 800}


def test_on_a_phone_what_is_not_edited_leaves_as_it_came(visit, single):
    data = {"account": LARGE, "note": "<b>{{ 7 * 7 }}</b>", "total": 0.1 + 0.2, "count": 1}
    run = single.designer.run(documents.approval(editable=["count"]), data)
    page = visit("reviewer", f"/inbox/{single.reviewer.reviews(run)[0]['id']}", viewport=PHONE)
    expect(page.get_by_text(str(LARGE))).to_be_visible()
    expect(page.get_by_text(data["note"])).to_be_visible()
    page.get_by_label("Count").fill("1,5")
    expect(button(page, "Approve")).to_be_disabled()
    page.get_by_label("Count").fill("2")
    expect(button(page, "Approve")).to_be_in_viewport(ratio=1)
    button(page, "Approve").click()
    expect(page.get_by_text("Count was changed from 1 to 2")).to_be_visible()
    assert single.designer.until(run, "succeeded")["outputs"] == [{**data, "count": 2}]
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name).join()")
    assert "InboxPage" in loaded
    assert "EditorPage" not in loaded


def test_a_colleagues_decision_shows_at_once(visit, single):
    [review] = single.reviewer.reviews(single.designer.run(documents.approval(), {"total": 5}))
    page = visit("reviewer", f"/inbox/{review['id']}")
    expect(button(page, "Approve")).to_be_visible()
    single.colleague.decide(review, "reject")
    expect(page.get_by_text("colleague decided: Reject")).to_be_visible(timeout=5000)
    expect(button(page, "Approve")).to_have_count(0)
