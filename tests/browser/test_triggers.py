"""Each way to start a run, from its screen."""

import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.gestures import button, expect_text, labelled
from tests.support.deployments import PASSWORD
from tests.support.documents import node
from tests.support.processes import eventually
from tests.support.remote import reply
from tests.triggers.helpers import ORDER, add_trigger, order_rows, orders, pause, runs_of, triggers_of

PHONE = {"width": 390, "height": 800}


def choose_file(page, content):
    labelled(page, "CSV or Excel file").set_input_files(
        {"name": "orders.csv", "mimeType": "text/csv", "buffer": content}
    )


def test_a_signed_webhook_is_made_and_its_example_call_works(visit, single):
    workflow = single.designer.publish(orders())
    page = visit("designer", f"/workflows/{workflow}/triggers")
    button(page, "Add webhook").click()
    labelled(page, "Require a signature").click()
    secret = labelled(page, "Signing secret").input_value()
    labelled(page, "When a run ends, call").fill("nowhere")
    button(page, "Save").click()
    expect_text(page, "This must be an http:// or https:// address.")
    labelled(page, "When a run ends, call").fill("")
    button(page, "Save").click()
    button(page, "Edit").click()
    labelled(page, "Name").fill("Shop")
    button(page, "Save").click()
    card = page.get_by_role("article", name="Shop")
    expect(card).to_contain_text("Signed")
    card.get_by_text("Example call").click()
    subprocess.run(["sh", "-c", card.locator("pre").inner_text()], env={"SECRET": secret}, check=True)
    assert [run["title"] for run in runs_of(single.designer, workflow)] == ["Order text"]
    button(page, "Pause all").click()
    expect_text(page, "All triggers are paused")
    button(page, "Delete").click()
    button(page, "Delete webhook").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert triggers_of(single.designer, workflow) == []


def test_a_schedule_shows_its_next_times_before_it_is_saved(visit, single):
    workflow = single.designer.publish(orders())
    page = visit("designer", f"/workflows/{workflow}/triggers", timezone_id="Europe/Paris", locale="en-GB")
    button(page, "Add schedule").click()
    labelled(page, "Cron expression").fill("61 9 * * *")
    expect_text(page, "The minute field is not valid.")
    labelled(page, "Cron expression").fill("30 8 1 1 *")
    expect(page.get_by_role("listitem").filter(has_text="08:30 CET")).to_have_count(5)
    labelled(page, "Id").fill("007")
    button(page, "Save").click()
    expect_text(page, "This is required.")
    labelled(page, "Total").fill("5")
    button(page, "Save").click()
    expect(page.get_by_role("article")).to_contain_text("Next:")
    assert triggers_of(single.designer, workflow)[0]["next_at"].endswith("-01-01T07:30:00Z")
    page.get_by_role("switch", name="Schedule is on").click()
    eventually(lambda: triggers_of(single.designer, workflow)[0]["next_at"] is None)


def test_a_public_form_is_one_run_through_a_lost_reply_reloads_and_a_review(new_page, single):
    fields = [*ORDER, {"name": "kind", "type": "choice", "choices": ["Travel", "Meals"], "help": "As on the receipt."}]
    workflow = single.designer.publish(orders("start > check:approve > done", fields, check=node("review")))
    form = add_trigger(single.designer, workflow, "form", name="Expenses", is_public=True, returns_output=True)
    page = new_page(single.url, viewport=PHONE)
    page.goto(form["path"])
    expect_text(page, "As on the receipt.")
    labelled(page, "Id").fill("<b>007</b>")
    labelled(page, "Kind").select_option("Meals")
    labelled(page, "Total").fill("1,5")
    button(page, "Send").click()
    expect(labelled(page, "Total")).to_be_focused()
    labelled(page, "Total").fill("1.5")
    page.route("**/api/forms/*/", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Send").click()
    expect_text(page, "cannot be reached")
    page.reload()
    expect(labelled(page, "Total")).to_have_value("1.5")
    button(page, "Send").click()
    expect_text(page, "waiting for the next step")
    [run] = runs_of(single.designer, workflow)
    single.reviewer.decide(single.reviewer.reviews(run)[0])
    page.reload()
    expect_text(page, "<b>007</b>")
    assert len(runs_of(single.designer, workflow)) == 1
    pause(single.designer, workflow)
    page.goto(form["path"])
    expect_text(page, "This form is closed")


def test_a_private_form_asks_for_a_sign_in_first(new_page, single):
    workflow = single.designer.publish(orders())
    page = new_page(single.url)
    page.goto(add_trigger(single.designer, workflow, "form")["path"])
    labelled(page, "Username").fill("reviewer")
    labelled(page, "Password").fill(PASSWORD)
    button(page, "Sign in").click()
    labelled(page, "Id").fill("1")
    labelled(page, "Total").fill("5")
    button(page, "Send").click()
    expect_text(page, "Received and done")
    assert runs_of(single.designer, workflow)[0]["started_by"]["name"] == "reviewer"


def test_a_form_holds_back_a_number_or_date_that_would_be_misread(new_page, single):
    workflow = single.designer.publish(orders(fields=[*ORDER, {"name": "day", "type": "date"}]))
    page = new_page(single.url, locale="de-DE")
    page.goto(add_trigger(single.designer, workflow, "form", is_public=True)["path"])
    for label, text in {"Id": "1.250", "Total": "1.250", "Day": "0027-01-31"}.items():
        labelled(page, label).fill(text)
    for label, text in {"Total": "1250", "Day": "2027-01-31"}.items():
        button(page, "Send").click()
        expect(labelled(page, label)).to_be_focused()
        labelled(page, label).fill(text)
    button(page, "Send").click()
    expect_text(page, "Received and done")
    [run] = runs_of(single.designer, workflow)
    assert single.designer.reload(run)["outputs"] == [{"id": "1.250", "total": 1250, "day": "2027-01-31"}]


def test_a_messy_file_goes_from_questions_to_retry_and_results(visit, single, remote):
    remote.routes["/pay"] = lambda call: reply({}, 400 if call.json["id"] == "008" else 200)
    pay = node("http", method="POST", url=f"{remote.url}/pay", json="{{ input }}")
    workflow = single.designer.publish(orders("start > pay > done", pay=pay))
    page = visit("designer", f"/workflows/{workflow}/triggers")
    page.get_by_role("link", name="Upload a file").click()
    choose_file(page, "Orders\nID;Montant payé\n007;1.234\n008;5\n009;lots\n".encode("windows-1252"))
    page.get_by_role("radio", name="Western European").check()
    expect_text(page, "No column is named 'total'")
    labelled(page, "Total").select_option("B: Montant payé")
    page.get_by_role("radio", name="The decimal mark is a comma").check()
    expect(page.get_by_role("region", name="1 row with errors")).to_contain_text("not 'lots'")
    expect(button(page, "Start 2 runs")).to_be_disabled()
    labelled(page, "Skip 1 row with errors").check()
    button(page, "Start 2 runs").click()
    expect_text(page, "Finished, 1 failed")
    assert {"id": "007", "total": 1234} in [call.json for call in remote.calls]
    remote.script("/pay", reply({}))
    button(page, "Retry failed rows").click()
    expect(button(page, "Succeeded 2")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download results").click()
    assert download.value.suggested_filename == "orders-results.csv"
    assert Path(download.value.path()).read_text().count("succeeded") == 2


def test_a_batch_outlives_its_page_and_can_be_cancelled_later(visit, single):
    workflow = single.designer.publish(orders("start > check:approve > done", check=node("review")))
    page = visit("designer", f"/workflows/{workflow}/batches/new")
    choose_file(page, order_rows(500).encode())
    button(page, "Start 500 runs").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.close()
    page = visit("designer", f"/workflows/{workflow}/triggers")
    page.get_by_role("link", name="orders.csv").click()
    expect(button(page, "Waiting 500")).to_be_visible(timeout=180_000)
    button(page, "Cancel batch").click()
    button(page, "Cancel the remaining rows").click()
    expect(button(page, "Cancelled 500")).to_be_visible(timeout=180_000)
