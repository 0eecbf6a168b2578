"""The run view: watching, inspecting, stepping, retrying and cancelling."""

import json
import threading
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.accessibility import expect_accessible
from tests.browser.gestures import box_of, button, centre, drag, expect_run, labelled, link, node
from tests.nodes.helpers import connect_model
from tests.runtime.scripted_model import ScriptedModel, calls, says
from tests.server.test_retry_on_newest import BROKEN, inside, republish
from tests.server.test_runs import counting_to
from tests.support import documents
from tests.support.documents import document, setting, through
from tests.support.remote import reply


def named(name, kind, **config):
    return {**documents.node(kind, **config), "name": name}


def watch(visit, run, user="designer", **options):
    return visit(user, f"/runs/{run['id']}", **options)


def panel(page):
    return labelled(page, "Run details")


def section(page, name):
    return panel(page).get_by_role("region", name=name, exact=True)


def expect_status(page, **statuses):
    for id, status in statuses.items():
        if status is None:
            expect(node(page, id)).not_to_have_attribute("data-status")
        else:
            expect(node(page, id)).to_have_attribute("data-status", status)


def test_a_live_run_shows_what_the_barrier_the_join_and_the_run_wait_for(visit, single, remote):
    gate = remote.hold("/slow")
    nodes = {
        "quick": named("Price", "set", fields={"total": 120}),
        "slow": named("Look up stock", "http", url=f"{remote.url}/slow"),
        "check": named("Approve", "review", title="Refund 120?", deadline=7200),
        "both": documents.node("join"),
    }
    graph = document("start > quick > both > done; start > slow > check:approve > both", **nodes)
    run = single.designer.run(graph, {"order": 7}, wait=0)
    page = watch(visit, run)
    expect_status(page, quick="succeeded", slow="running", check=None)
    expect(section(page, "Running now")).to_contain_text("Look up stock")
    expect(page.locator(".react-flow__edge.taken")).to_have_count(3)
    expect_accessible(page)

    gate.set()
    expect_status(page, slow="succeeded", check="waiting", both="waiting")
    expect(panel(page)).to_contain_text("Join is waiting for Approve")
    expect(panel(page)).to_contain_text("It has the input from Price")
    expect(panel(page)).to_contain_text("Due ")
    (review,) = single.reviewer.reviews(run)
    expect(link(page, "Open the review")).to_have_attribute("href", f"/inbox/{review['id']}")
    expect_accessible(page)

    onlooker = watch(visit, run, "viewer", viewport={"width": 390, "height": 800})
    expect(panel(onlooker)).to_contain_text("Refund 120?")
    expect(link(onlooker, "Open the review")).to_have_count(0)
    expect(button(onlooker, "Cancel run")).to_have_count(0)
    expect_accessible(onlooker)

    single.reviewer.decide(review)
    expect_run(page, "Succeeded")
    expect(page.locator(".react-flow__edge.taken")).to_have_count(6)
    expect(labelled(page, "Timeline")).to_contain_text("of waiting")
    expect(panel(page)).not_to_contain_text("waiting for")


def test_an_invocation_shows_its_attempts_and_its_data_in_each_form(visit, single, remote):
    rows = [{"sku": "A-1", "qty": 2}, {"sku": "<b>B-2</b>", "qty": 2**60}]
    remote.script("/stock", reply("Busy", 503), reply({"rows": rows, "shop": {"open": True, "note": None}}))
    run = single.designer.run(through(named("Stock", "http", url=f"{remote.url}/stock", retry_delay=0.01)), {"id": 7})
    page = watch(visit, run)
    labelled(page, "Timeline").get_by_role("button", name="Stock").click()
    expect(section(page, "Earlier attempts")).to_contain_text("503")
    expect(section(page, "Input")).to_contain_text("id 7")
    output = section(page, "Output")
    output.locator("summary", has_text="sku: <b>B-2</b>").click()
    expect(output).to_contain_text(f'"<b>B-2</b>"qty {2**60}')
    expect_accessible(page)
    page.get_by_role("radio", name="Table").click()
    expect(output.get_by_role("row").last).to_have_text(f"<b>B-2</b>{2**60}")
    expect_accessible(page)
    page.get_by_role("radio", name="JSON").click()
    assert json.loads(output.locator("pre").inner_text())["rows"] == rows


def test_model_text_appears_as_it_is_written_and_tokens_and_logs_follow(visit, single):
    with ScriptedModel() as model:
        model.script(says("Dear customer, your refund is on its way.", gate=(gate := threading.Event())))
        nodes = {
            "check": documents.node("review"),
            "write": named("Draft a reply", "agent", connection=connect_model(single, model), prompt="Reply"),
            "count": named("Count words", "python", code="print('words:', len(input.split()))\ninput"),
        }
        run = single.designer.run(document("start > check:approve > write > count > done", **nodes))
        page = watch(visit, run)
        expect_status(page, check="waiting")
        single.reviewer.decide(single.reviewer.reviews(run)[0])
        expect(page.get_by_role("log", name="Text from Draft a reply")).to_have_text("Dear")
        node(page, "write").click()
        expect(page.get_by_role("log")).to_have_text("Dear")
        expect_accessible(page)
        gate.set()
        expect(section(page, "Output")).to_contain_text("on its way")
    expect(section(page, "Tokens")).to_contain_text("small · 1 call10 tokens in, 5 out")
    node(page, "count").click()
    expect(section(page, "Log")).to_contain_text("words: 8")
    button(page, "Back to the run").click()
    expect(panel(page)).to_contain_text("10 tokens in, 5 out")


def test_an_agent_shows_as_running_again_once_its_wait_is_answered(visit, single):
    tool = single.designer.publish({**documents.approval(), "name": "Ask"})
    with ScriptedModel() as model:
        gate = threading.Event()
        model.script(lambda asked: calls((asked["tools"][0]["function"]["name"], {})), says("All done", gate=gate))
        config = {"connection": connect_model(single, model), "prompt": "Ask", "workflow_tools": [{"workflow": tool}]}
        run = single.designer.run(through(documents.node("agent", **config)))
        page = watch(visit, run)
        expect(panel(page)).to_contain_text("Waiting for 1 child run at Agent1 waiting")
        expect_status(page, step="waiting")  # so the socket is open: streamed text is not sent again
        (child,) = single.designer.read(f"/api/runs/?parent={run['id']}")["results"]
        single.reviewer.decide(single.reviewer.reviews(child)[0])
        expect(page.get_by_role("log")).to_have_text("All")
        expect_status(page, step="running")
        expect(panel(page)).not_to_contain_text("Waiting for")
        gate.set()
        expect_run(page, "Succeeded")


def test_the_steps_of_a_python_workflow_are_listed_across_a_retry(new_page, start_server, tmp_path):
    operated = start_server(STEPWELL_PYTHON_WORKFLOWS="tests.nodes.operator_module")
    (kind,) = [each for each in operated.designer.read("/api/node-kinds/") if each["name"].endswith("ship")]
    run = operated.designer.run(through(documents.node(kind["name"])), str(tmp_path / "diary"))
    page = new_page(operated.url, extra_http_headers={"Authorization": f"Bearer {operated.designer.token}"})
    page.goto(f"/runs/{run['id']}")
    node(page, "step").click()
    steps = section(page, "Steps").get_by_role("listitem")
    expect(steps).to_contain_text(["check_stock", "The warehouse is away"])
    expect_accessible(page)
    (tmp_path / "diary.mended").touch()
    button(page, "Retry").click()
    expect(steps).to_contain_text(["check_stock", "flaky", "sent"])
    expect(steps).to_have_count(3)


def test_a_large_value_is_fetched_only_when_asked_for_and_shown_in_part(visit, single):
    value = {"text": "x" * 2_000_000, "rows": [{"n": n} for n in range(7000)]}
    run = single.designer.run(through(setting()), value)
    page = visit("designer", "/runs")
    sizes = []
    page.on("response", lambda response: "/api/" in response.url and sizes.append(response.headers["content-length"]))
    page.locator(f'a[href="/runs/{run["id"]}"]').click()
    result = section(page, "Result")
    expect(button(result, "Load 2.1 MB")).to_be_visible()
    assert max(map(int, sizes)) < 500_000
    button(result, "Load 2.1 MB").click()
    result.get_by_text("7,000 items").click()
    expect(button(result, "Show more (6,950 hidden)")).to_be_visible()
    assert len(result.inner_text()) < 10_000
    with page.expect_download() as download:
        button(result, "Download as JSON").click()
    assert json.loads(Path(download.value.path()).read_text()) == value


def test_nested_lists_share_the_room_of_a_table(visit, single):
    value = {"orders": [{"rows": [{"codes": ["x" * 10] * 10}] * 100}] * 100}
    result = section(visit("designer", f"/runs/{single.designer.run(through(setting()), value)['id']}"), "Result")
    result.get_by_role("button", name="Load").click()
    result.page.get_by_role("radio", name="Table").click()
    expect(result.get_by_text("x" * 10)).to_have_count(50 * 20 * 5)


def test_a_long_run_is_scrubbed_by_pointer_and_keyboard(visit, single):
    page = watch(visit, single.designer.run(counting_to(300), {"n": 0}))
    timeline, slider = labelled(page, "Timeline"), page.get_by_role("slider", name="Superstep")
    expect(timeline.get_by_role("button", name="Superstep 602")).to_be_in_viewport()
    assert timeline.get_by_role("listitem").count() < 50
    box, (_, y) = box_of(slider), centre(slider)
    drag(page, (box["x"] + box["width"] - 6, y), (box["x"] - 20, y))
    expect(timeline).to_contain_text("After superstep 1 of 602")
    expect_status(page, start="succeeded", add=None, done=None)
    expect(labelled(page, "Outputs")).to_have_count(0)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    node(page, "add").click()
    expect(panel(page)).to_contain_text("2 of 2")
    expect(section(page, "Output")).to_contain_text("n 2")
    expect_accessible(page)
    button(page, "Earlier visit").click()
    expect(section(page, "Output")).to_contain_text("n 1")
    timeline.get_by_role("button", name="Superstep 6 ").click()
    expect(node(page, "add")).to_contain_text("3")
    button(page, "Latest").click()
    expect(node(page, "add")).to_contain_text("300")


def test_a_failed_item_is_opened_from_its_parent_and_leads_back(visit, single):
    body = {"step": inside(setting(half="{{ 10 / input.n }}")), "end": inside(documents.node("output"))}
    each = named("Each line", "for_each", on_failure="collect")
    graph = {**document("start > each:item > step > end; each > done", each=each, **body), "name": "Invoice"}
    run = single.designer.until(single.designer.run(graph, [{"n": n} for n in (5, 0, 2)]), "succeeded")
    page = watch(visit, run)
    node(page, "step").click()
    button(page, "Show the items").click()
    children = section(page, "Child runs")
    expect(children.get_by_role("link")).to_contain_text(["Item 1 of 3", "Item 2 of 3", "Item 3 of 3"])
    expect_accessible(page)
    button(children, "1 failed").click()
    expect(children.get_by_role("link")).to_have_count(1)
    link(children, "Item 2 of 3").click()
    expect_status(page, step="failed", start=None)
    expect(button(page, "Retry")).to_have_count(0)
    expect_accessible(page)
    node(page, "start").click()
    expect(panel(page)).to_contain_text("belongs to the parent run")
    link(page, "Parent run").click()
    expect(section(page, "Child runs").get_by_role("link")).to_have_count(3)


def test_a_failed_run_says_why_and_can_be_retried(visit, single, remote):
    remote.script("/pay", reply("No funds", 402), reply("paid"))
    page = watch(visit, single.designer.run(through(documents.node("http", url=f"{remote.url}/pay"))))
    expect_status(page, step="failed")
    expect(page.get_by_role("alert")).to_contain_text("No funds")
    button(page, "Retry").click()
    expect(labelled(page, "Outputs")).to_contain_text("paid")
    node(page, "step").click()
    expect(section(page, "Earlier attempts")).to_contain_text("No funds")
    labelled(page, "Timeline").get_by_role("button", name="Superstep 2").click()
    expect_status(page, step="failed")


def test_retry_on_the_newest_version_is_refused_with_the_change_and_then_goes_on(visit, single):
    run = single.designer.run(through(BROKEN), {})
    republish(single.designer, run["workflow"], document("start > other > done", other=setting()))
    page = watch(visit, run)
    button(page, "Retry on the newest version").click()
    expect(page.get_by_role("dialog")).to_contain_text("step: The run stopped at this node, which has been removed")
    expect_accessible(page)
    button(page, "Leave it").click()
    expect_accessible(page)
    republish(single.designer, run["workflow"], document("start > step > new > done", step=setting(), new=setting(x=9)))
    button(page, "Retry on the newest version").click()
    expect(labelled(page, "Outputs")).to_contain_text("x 9")
    expect_status(page, new="succeeded")
    expect(page.locator(".page-header")).to_contain_text("v3")
