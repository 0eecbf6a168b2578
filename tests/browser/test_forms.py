"""The generated settings forms."""

from tests.browser.gestures import button, expect_saved, expect_text, labelled, node
from tests.support import documents


def test_each_control_stores_what_was_meant(visit, single):
    document = documents.document(
        "start > wait > check:approve > call",
        wait=documents.node("delay", seconds=60),
        check=documents.node("review", title="Pay?", show=["total"]),
        call=documents.node("http", url="http://127.0.0.1/", retries=1, query={"a": 1, "b": 2}, json={"x": 1}),
    )
    workflow = single.designer.create(document)
    page = visit("designer", f"/workflows/{workflow}")

    node(page, "wait").click()
    labelled(page, "Unit").select_option(label="hours")

    node(page, "check").click()
    labelled(page, "Question").press("Home")
    page.keyboard.type("Now: ")
    button(page, "Remove outcome 2").click()
    page.get_by_role("group", name="Editable fields", exact=True).get_by_role("radio", name="List").click()
    button(page.get_by_role("group", name="Editable fields", exact=True), "Add").click()
    page.get_by_role("textbox", name="Editable 1").fill("total")

    node(page, "call").click()
    labelled(page, "Method").select_option(label="POST")
    button(page, "Remove a").click()
    labelled(page, "Type").first.select_option(label="Text")
    labelled(page, "JSON body").clear()
    labelled(page, "Retries").clear()
    expect_saved(page)

    stored = single.designer.read(f"/api/workflows/{workflow}/")
    assert [each["config"] for each in stored["document"]["nodes"][1:]] == [
        {"seconds": 3600},
        {"title": "Now: Pay?", "outcomes": ["approve"], "show": ["total"], "editable": ["total"]},
        {"url": "http://127.0.0.1/", "method": "POST", "query": {"b": "2"}},
    ]
    button(page, "Run").click()
    button(page, "Test draft").click()
    expect_text(page, "Waiting until")
