"""What the tests of the editor share."""

from playwright.sync_api import expect

from tests.browser.gestures import expect_saved


def open_editor(visit, single, document, username="designer"):
    workflow = single.designer.create(document)
    return visit(username, f"/workflows/{workflow}"), lambda: single.designer.read(f"/api/workflows/{workflow}/")


def placed(document, **positions):
    for each in document["nodes"]:
        each["position"] = dict(zip("xy", positions[each["id"]], strict=True))
    return document


def saved(page, stored):
    """The draft's nodes by id, and its edges as "from:port>to"."""
    expect_saved(page)
    document = stored()["document"]
    edges = {f"{edge['from']}:{edge.get('port', 'out')}>{edge['to']}" for edge in document["edges"]}
    return {each["id"]: each for each in document["nodes"]}, edges


def pick(page, text):
    """In the picker that is opening."""
    expect(page.get_by_role("combobox", name="Search")).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
