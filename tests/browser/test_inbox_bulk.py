from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import button, expect_text, labelled, link
from tests.support.documents import node
from tests.support.reviewing import ask, rows_of, staff
from tests.triggers.helpers import order_rows, orders


def test_500_rows_from_upload_to_bulk_decision_to_export(visit, single):
    staff(single)
    check = node("review", title="Pay order {{ input.id }}?", groups=["Accounts"])
    workflow = single.designer.publish(orders("start > check:approve > done", check=check))
    designer = visit("designer", f"/workflows/{workflow}/batches/new")
    file = {"name": "orders.csv", "mimeType": "text/csv", "buffer": order_rows(500).encode()}
    labelled(designer, "CSV or Excel file").set_input_files(file)
    button(designer, "Start 500 runs").click()
    expect(button(designer, "Waiting 500")).to_be_visible(timeout=180_000)

    page = visit("clerk", f"/inbox?workflow={workflow}")
    link(page, "Table").click()
    expect(page.locator("tbody tr")).to_have_count(500)
    labelled(page, "Select all").check()
    labelled(page, "Select Pay order 0007?").uncheck()
    button(page, "Approve").click()
    labelled(page, "Comment for all (optional)").fill("=Checked against the ledger")
    button(page, "Approve: 499 reviews").click()
    expect_text(page, "You chose Approve for 499 reviews.")
    expect(page.locator("tbody tr")).to_have_count(1)
    labelled(page, "Select all").check()
    button(page, "Reject").click()
    button(page, "Reject: 1 review").click()
    expect(button(designer, "Succeeded 500")).to_be_visible(timeout=180_000)

    button(page, "Export").click()
    with page.expect_download() as download:
        link(page, "Download CSV").click()
    rows = rows_of(download.value.path().read_bytes())
    found = {row["data.id"]: (row["data.total"], row["outcome"], row["decided_by"], row["comment"]) for row in rows}
    expected = {f"{n:04}": (str(n), "approve", "clerk", "'=Checked against the ledger") for n in range(500)}
    assert found == {**expected, "0007": ("7", "reject", "clerk", "")}


def test_the_table_says_which_reviews_were_not_decided_and_why(visit, single):
    taken, _, _ = (ask(single, 1, title=f"Tabled {name}", allow_bulk=name != "c")[1] for name in "abc")
    page = visit("reviewer", "/inbox/table?search=tabled")
    expect(page.get_by_role("row", name="Tabled c")).to_contain_text("Must be opened to decide")
    labelled(page, "Select Tabled a").click()
    labelled(page, "Select Tabled b").click(modifiers=["Shift"])
    expect_accessible(page)
    button(page, "Approve").click()
    single.colleague.decide(taken, "reject")
    button(page, "Approve: 2 reviews").click()
    expect_text(page, "You chose Approve for 1 review.")
    expect(page.get_by_role("listitem").filter(has_text="Tabled a")).to_contain_text("colleague has already decided")


def test_a_bulk_decision_says_what_becomes_of_a_colleagues_answers(visit, single):
    run, review = ask(single, quorum=2, fields=[{"name": "centre"}])
    single.colleague.decide(review, answers={"centre": "Sales"})
    page = visit("reviewer", f"/inbox/table?workflow={run['workflow']}")
    labelled(page, "Select all").check()
    button(page, "Approve").click()
    expect(page.get_by_role("dialog")).to_contain_text("Leave a field empty to keep")
    button(page, "Approve: 1 review").click()
    assert single.designer.until(run, "succeeded")["outputs"][0]["value"] == {"centre": "Sales"}
