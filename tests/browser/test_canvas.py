"""Drawing: gestures, keys, the clipboard, containers and layout."""

import time
from itertools import combinations

from playwright.sync_api import expect

from tests.browser.editing import open_editor, pick, placed, saved
from tests.browser.gestures import (
    box_of,
    button,
    centre,
    connect,
    drag,
    drop_from_palette,
    expect_run,
    expect_saved,
    expect_text,
    labelled,
    node,
)
from tests.support import documents
from tests.support.processes import eventually


def two_nodes():
    return placed(documents.document("start > done"), start=(0, 0), done=(560, 0))


def test_nodes_are_dropped_on_edges_and_picked_from_ports(visit, single):
    page, stored = open_editor(visit, single, two_nodes())
    labelled(page, "Search nodes").fill("adds fields")
    expect(labelled(page, "Palette").get_by_role("button")).to_have_text(["Set fields"])
    drop_from_palette(page, "Set fields", middle(page))
    assert saved(page, stored)[1] == {"start:out>set", "set:out>done"}

    x, y = centre(node(page, "set").locator('[data-port="error"]'))
    drag(page, (x, y), (x + 40, y + 160))
    pick(page, "fail")
    expect(node(page, "set").locator(".node-ports")).to_have_text("error")

    labelled(page, "Search nodes").clear()
    drop_from_palette(page, "Delay", (420, 250))
    drag(page, centre(node(page, "delay")), middle(page, "start", "set"))
    assert saved(page, stored)[1] == {"start:out>delay", "delay:out>set", "set:out>done", "set:error>fail"}

    for _ in range(4):
        page.keyboard.press("Control+z")
    expect(button(page, "Undo")).to_be_disabled()
    assert saved(page, stored)[1] == {"start:out>done"}
    page.keyboard.press("Control+Shift+z")
    assert saved(page, stored)[1] == {"start:out>set", "set:out>done"}


def test_an_edge_is_drawn_while_text_is_selected(visit, single):
    document = documents.document("start", done=documents.node("output"))
    page, stored = open_editor(visit, single, placed(document, start=(0, 0), done=(300, 0)))
    drag(page, (4, 538), centre(node(page, "done")))
    assert page.evaluate("String(getSelection())")
    connect(page, "start", "out", "done")
    assert saved(page, stored)[1] == {"start:out>done"}


def middle(page, source="start", target="done"):
    (x1, y), (x2, _) = centre(node(page, source)), centre(node(page, target))
    return (x1 + x2) / 2, y


def test_a_graph_is_built_and_tested_by_keyboard_alone(visit, single):
    page, stored = open_editor(visit, single, documents.document("start"))
    expect(node(page, "start")).to_be_visible()
    keys = page.keyboard
    keys.press("n")
    pick(page, "switch")
    expect(labelled(page, "When")).to_be_visible()
    keys.press("e")
    keys.type("Size")
    for _ in ("id", "port", "condition"):
        keys.press("Tab")
    keys.type("1 < 2")
    keys.press("Escape")
    keys.press("n")
    pick(page, "output")
    keys.press("/")
    pick(page, "size")
    keys.press("c")
    pick(page, "default")
    pick(page, "connect to output")
    nodes, edges = saved(page, stored)
    assert edges == {"start:out>switch", "switch:yes>output", "switch:default>output"}
    expect(page.locator('[data-id="switch"]')).to_be_focused()
    keys.press("ArrowDown")
    assert saved(page, stored)[0]["switch"]["position"]["y"] > nodes["switch"]["position"]["y"]
    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Tidy the layout")
    keys.press("Escape")
    keys.press("t")
    button(page, "Test draft").press("Enter")
    expect_run(page, "Succeeded")


def test_copies_refer_to_each_other_and_go_between_workflows(visit, single):
    steps = {"a": documents.setting(n=10.0), "b": documents.setting(m="{{ nodes.a.output.n }}")}
    document = placed(documents.document("start > a > b", **steps), start=(0, 0), a=(240, 0), b=(480, 0))
    page, stored = open_editor(visit, single, document)
    node(page, "a").click()
    node(page, "b").click(modifiers=["Control"])
    page.keyboard.press("Control+d")
    expect(node(page, "b_2")).to_be_visible()
    nodes, edges = saved(page, stored)
    assert (nodes["b_2"]["config"], "a_2:out>b_2" in edges) == ({"fields": {"m": "{{ nodes.a_2.output.n }}"}}, True)

    page.keyboard.press("Escape")
    first, last = box_of(node(page, "a_2")), box_of(node(page, "b_2"))
    page.keyboard.down("Shift")
    drag(page, (first["x"] - 15, first["y"] - 15), (last["x"] + last["width"] + 15, last["y"] + last["height"] + 15))
    page.keyboard.up("Shift")
    expect_text(page, "2 nodes selected")
    page.keyboard.press("Control+x")
    assert set(saved(page, stored)[0]) == {"start", "a", "b"}

    path = f"/workflows/{single.designer.create(two_nodes())}"
    page.goto(path)
    expect(node(page, "done")).to_be_visible()
    page.keyboard.press("Control+v")
    expect(node(page, "b_2")).to_be_visible()
    nodes, edges = saved(page, lambda: single.designer.read(f"/api{path}/"))
    assert (repr(nodes["a_2"]["config"]), edges) == ("{'fields': {'n': 10.0}}", {"start:out>done", "a_2:out>b_2"})


def test_nodes_are_dragged_into_and_out_of_a_container(visit, single):
    page, stored = open_editor(visit, single, placed(documents.document("start"), start=(0, 0)))
    drag(page, centre(node(page, "start")), (360, 200))
    drop_from_palette(page, "For each", (420, 400))
    connect(page, "start", "out", "for_each")
    drop_from_palette(page, "Delay", (800, 200))
    end = centre(node(page, "output"))
    drag(page, centre(node(page, "delay")), (end[0] - 240, end[1]))
    nodes, edges = saved(page, stored)
    assert edges == {"start:out>for_each", "for_each:item>delay", "delay:out>output"}
    assert (nodes["delay"]["parent"], stored()["problems"]) == ("for_each", [])

    corner = centre(node(page, "for_each").locator(".node-resizer"))
    drag(page, corner, (corner[0] + 10, corner[1] + 80))
    assert saved(page, stored)[0]["for_each"]["size"]["height"] > 200
    drag(page, centre(node(page, "delay")), (800, 200))
    assert "parent" not in saved(page, stored)[0]["delay"]
    expect(page.locator(".react-flow__edge.problem")).to_have_count(2)
    node(page, "for_each").get_by_text("For each").click()
    page.keyboard.press("Delete")
    assert set(saved(page, stored)[0]) == {"start", "delay"}


def test_a_node_that_is_duplicated_in_a_container_stays_there(visit, single):
    inside = {"step": {**documents.setting(), "parent": "each"}, "end": {**documents.node("output"), "parent": "each"}}
    document = documents.document("start > each:item > step > end", each=documents.node("for_each"), **inside)
    page, stored = open_editor(visit, single, document)
    node(page, "step").click()
    button(page, "Duplicate node").click()
    expect(page.locator(".react-flow__node")).to_have_count(5)
    nodes, _ = saved(page, stored)
    copy = list(nodes.values())[-1]
    assert (copy["parent"], copy["position"]["x"]) == ("each", nodes["step"]["position"]["x"])
    assert copy["position"]["y"] > nodes["step"]["position"]["y"]


def test_tidying_handles_loops_containers_and_notes(visit, single):
    nodes = {
        "again": documents.switch(more="true"),
        "each": documents.node("for_each"),
        "inner": {**documents.setting(), "parent": "each"},
        "end": {**documents.node("output"), "parent": "each"},
        "about": documents.node("note", text="Read me"),
    }
    document = documents.document(
        "start > each > again:more > each; each:item > inner > end; again:default > done", **nodes
    )
    ids = [each["id"] for each in document["nodes"]]
    page, stored = open_editor(visit, single, placed(document, **dict.fromkeys(ids, (100, 100))))
    button(page, "Tidy the layout").click()
    at = {id: each["position"]["x"] for id, each in saved(page, stored)[0].items()}
    assert at["start"] < at["each"] < at["again"] < at["done"] and at["inner"] < at["end"]
    boxes = page.locator(".react-flow__node").evaluate_all(
        "all => Object.fromEntries(all.map((each) => [each.dataset.id, each.getBoundingClientRect().toJSON()]))"
    )
    overlapping = {
        (one, other)
        for (one, a), (other, b) in combinations(sorted(boxes.items()), 2)
        if a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
    }
    assert overlapping == {("each", "end"), ("each", "inner")}


LOOSE_ENDS = """(paths) => paths.flatMap((path) => {
  const [from, port, to] = JSON.parse(path.closest(".react-flow__edge").dataset.id);
  const gap = (length, id, handle, side) => {
    const end = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
    const box = document.querySelector(`.react-flow__node[data-id="${id}"] ${handle}`).getBoundingClientRect();
    return Math.hypot(end.x - box[side], end.y - box.y - box.height / 2);
  };
  const gaps = [gap(0, from, `[data-port="${port}"]`, "right"), gap(path.getTotalLength(), to, ".target", "left")];
  return Math.max(...gaps) < 0.5 ? [] : [[from, port, to, gaps]];
})"""


def test_edges_meet_every_sort_of_port(visit, single):
    nodes = {
        "call": documents.node("http"),
        "size": documents.switch(big="true"),
        "each": documents.node("for_each"),
        "end": {**documents.node("output"), "parent": "each"},
    }
    paths = "start > call > size:big > each:item > end; size:gone > done; size:default > done; call:error > done"
    page, _ = open_editor(visit, single, documents.document(f"{paths}; each > done", **nodes))
    edges = page.locator(".react-flow__edge-path")
    expect(edges).to_have_count(8)
    eventually(lambda: edges.evaluate_all(LOOSE_ENDS) == [])


def test_commands_move_the_view_and_the_focus_without_waiting_for_a_frame(visit, single):
    page, _ = open_editor(visit, single, placed(documents.document("start > done"), start=(0, 0), done=(3000, 0)))
    expect(node(page, "done")).to_be_in_viewport()
    page.clock.install()
    page.clock.pause_at(time.time() + 3600)  # no timer or animation frame fires from here on
    for fit in (button(page, "Fit to the window").click, button(page, "Tidy the layout").click):
        page.keyboard.press("/")
        pick(page, "output")
        page.keyboard.press("n")
        pick(page, "delay")
        expect(page.locator(".react-flow__node.selected")).to_be_focused()
        expect(node(page, "start")).not_to_be_in_viewport()
        fit()
        expect(node(page, "start")).to_be_in_viewport(ratio=1)


WATCH_REDRAWS = """() => {
  window.redrawn = new Set();
  new MutationObserver((records) => records.forEach(({ target }) => {
    const owner = (target.closest ? target : target.parentElement)?.closest(".react-flow__node, .react-flow__edge");
    if (owner) redrawn.add(owner.dataset.id);
  })).observe(document.querySelector(".react-flow__viewport"), {
    subtree: true, attributes: true, childList: true, characterData: true,
  });
}"""


def test_among_500_nodes_only_the_edited_one_and_its_edges_redraw(visit, single):
    steps = {f"n{index}": documents.setting() for index in range(499)}
    page, _ = open_editor(visit, single, documents.document(" > ".join(["start", *steps]), **steps))
    expect(page.get_by_role("img", name="Minimap")).to_be_visible()
    page.keyboard.press("Control+f")
    pick(page, "n250")
    expect(page.locator('.react-flow__node[data-id="n250"]')).to_be_focused()
    expect(node(page, "start")).to_have_count(0)  # out of sight
    node(page, "n250").click()
    page.evaluate(WATCH_REDRAWS)
    x, y = centre(node(page, "n250"))
    drag(page, (x, y), (x + 10, y + 90))
    labelled(page, "Node name").press_sequentially("Mine")
    expect(node(page, "n250")).to_contain_text("Mine")
    expect_saved(page)
    assert set(page.evaluate("[...redrawn]")) == {"n250", '["n249","out","n250"]', '["n250","out","n251"]'}
