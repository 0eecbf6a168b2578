from playwright.sync_api import expect

from tests.browser.gestures import button, expect_run, expect_saved, expect_text, labelled, link, node
from tests.nodes.servers import Shop
from tests.support import documents
from tests.support.deployments import PASSWORD


def test_a_connection_is_added_tested_and_moved_only_with_its_secret(visit, remote):
    page = visit("admin", "/connections")
    button(page, "New connection").click()
    page.get_by_role("radio", name="HTTP").click()
    labelled(page, "Name").fill("Warehouse")
    labelled(page, "Address").fill(remote.url)
    labelled(page, "Secret").fill("short")
    button(page, "Save").click()
    expect_text(page, "at least 8 characters")
    labelled(page, "Secret").fill("long enough")
    button(page, "Save").click()
    row = page.get_by_role("listitem", name="Warehouse")
    button(row, "Test").click()
    expect_text(row, "The server answered 200 OK.")
    assert remote.calls[0].headers["Authorization"] == "Bearer long enough"
    button(row, "Edit Warehouse").click()
    expect(labelled(page, "Secret")).to_have_value("")
    labelled(page, "Address").fill(remote.url.replace("http:", "https:"))
    button(page, "Save").click()
    expect_text(page, "Enter the secret again")
    button(page, "Cancel").click()
    button(row, "Delete Warehouse").click()
    button(page, "Delete").click()
    expect(row).to_have_count(0)


def test_an_mcp_tool_is_picked_and_filled_in_without_leaving_the_editor(visit, single):
    workflow = single.designer.create(documents.through(documents.node("mcp")))
    with Shop() as shop:
        page = visit("designer", f"/workflows/{workflow}")
        node(page, "step").click()
        button(page, "New connection").click()
        dialog = page.get_by_role("dialog")
        labelled(dialog, "Name").fill("Shop")
        labelled(dialog, "Address").fill(shop.url)
        button(dialog, "Save").click()
        labelled(page, "Tool").select_option("find_order")
        expect_text(page, "Look up an order.")
        labelled(page, "Number").fill("7")
        labelled(page, "Detail (optional)").select_option(label="full")
        expect_saved(page)
        config = single.designer.read(f"/api/workflows/{workflow}/")["document"]["nodes"][1]["config"]
        assert config["arguments"] == {"number": 7, "detail": "full"}
        assert single.designer.start(workflow, test=True)["outputs"] == [{"number": 7, "total": 40}]


def test_a_python_workflow_is_started_survives_a_kill_and_is_answered_in_the_inbox(new_page, start_server, tmp_path):
    diary = tmp_path / "diary"
    server = start_server(STEPWELL_PYTHON_WORKFLOWS="tests.nodes.operator_module")
    page = new_page(server.url)
    page.goto("/workflows")
    labelled(page, "Username").fill("designer")
    labelled(page, "Password").fill(PASSWORD)
    button(page, "Sign in").click()
    link(page, "Quote").click()
    button(page, "Run").click()
    labelled(page, "Diary").fill(str(diary))
    labelled(page, "Amount").fill("50")
    button(page.get_by_role("dialog"), "Run").click()
    expect_run(page, "Waiting")
    run_page = page.url
    server.kill()
    server.start()
    page.goto("/inbox")
    page.get_by_text("Which terms?").first.click()
    labelled(page, "Discount").fill("10")
    labelled(page, "Due").fill("2027-03-01")
    page.get_by_role("button", name="Submit").click()
    (run,) = server.designer.read("/api/runs/")["results"]
    assert server.designer.until(run, "succeeded")["outputs"][0]["total"] == 90
    page.goto(run_page)
    expect_run(page, "Succeeded")
    assert diary.read_text().split() == ["check_stock", "price"]
