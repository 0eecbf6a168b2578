"""What people do on the screens, with a real pointer."""

from playwright.sync_api import expect


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def labelled(scope, label):
    """By its whole label. Part of one also finds what comes and goes, such as the mark for a problem in that field."""
    return scope.get_by_label(label, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name)


def node(page, id):
    return page.locator(f'.react-flow__node[data-id="{id}"] .node')


def box_of(locator):
    """Where it is once it has been drawn, measured and placed."""
    locator.wait_for()
    locator.element_handle().wait_for_element_state("stable")
    return locator.bounding_box()


def centre(locator):
    box = box_of(locator)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()


def drop_from_palette(page, label, point):
    drag(page, centre(button(labelled(page, "Palette"), label)), point)


def connect(page, source, port, target):
    outlet = node(page, source).locator(f'[data-port="{port}"]')
    drag(page, centre(outlet), centre(node(page, target).locator(".target")))


def expect_text(scope, text):
    """At least once: a toast or a history may repeat it for a while."""
    expect(scope.get_by_text(text).filter(visible=True).first).to_be_visible()


def expect_saved(page):
    expect(page.locator(".save-state")).to_have_text("Saved")


def expect_run(page, status):
    expect(labelled(page, "Run status")).to_have_text(status)
