import { expect, test } from "vitest";
import type { NodeKind, WorkflowDocument } from "../api/types";
import { flowNodes } from "../canvas/flow";
import { configure, connect, newNode, remove } from "./edits";
import { boxesOf } from "./geometry";
import { withPositions } from "./layout";
import { portRows } from "./nodes";
import { freeOutlet, moveNodes } from "./placing";

const review: NodeKind = {
  name: "review",
  label: "Review",
  description: "",
  group: "People",
  icon: "",
  inlet: "each",
  shape: "node",
  can_fail: false,
  summary: [],
  initial_config: {},
  ports: { fixed: [], setting: "outcomes", key: null },
  schema: { properties: { outcomes: { default: ["yes", "no"] } } },
};
const kinds = new Map([["review", review]]);
const document: WorkflowDocument = {
  nodes: ["review", "a", "b"].map((id) => ({ id, kind: "review" })),
  edges: [
    { from: "review", port: "yes", to: "a" },
    { from: "review", port: "no", to: "b" },
  ],
};
const portsAfter = (outcomes: string[]) =>
  configure("review", review, { outcomes })(document).edges?.map((edge) => edge.port);

test("edges follow a renamed port", () => expect(portsAfter(["pay", "no"])).toEqual(["pay", "no"]));
test("edges go with a removed port", () => expect(portsAfter(["no"])).toEqual(["no"]));
test("reordering ports moves no edge", () => expect(portsAfter(["no", "yes"])).toEqual(["yes", "no"]));
test("a clash of names merges no edges", () => expect(portsAfter(["no", "no"])).toEqual(["yes", "no"]));
test("a new node gets a free id", () => expect(newNode(document, review, { x: 0, y: 0 }).id).toBe("review_2"));
test("an edge is not added twice", () =>
  expect(connect({ from: "review", port: "no", to: "b" })(document)).toBe(document));
test("a node takes its edges with it", () =>
  expect(remove(["a"])(document).edges).toEqual([{ from: "review", port: "no", to: "b" }]));

test("a port that the designer has named error is an ordinary one", () => {
  const failing = { ...review, can_fail: true };
  const own = { id: "own", kind: "review", config: { outcomes: ["error", "fine"] } };
  expect(portRows(own, failing, false)).toEqual(["error", "fine"]);
  expect(portRows(own, failing, true)).toEqual(["error", "fine"]);
  expect(freeOutlet({ nodes: [own] }, new Map([["review", failing]]), own)?.port).toBe("error");
  expect(portRows(document.nodes[0]!, failing, false)).toEqual(["yes", "no"]);
  expect(portRows(document.nodes[0]!, failing, true)).toEqual(["yes", "no", "error"]);
});

test("edges follow a port to and from the name error, and never take a failure's edge", () => {
  const typed = (start: WorkflowDocument, names: string[]) =>
    names
      .reduce(
        (draft, name) => configure("review", { ...review, can_fail: true }, { outcomes: [name, "no"] })(draft),
        start,
      )
      .edges?.map((edge) => edge.port);
  expect(typed(document, ["error"])).toEqual(["error", "no"]);
  expect(typed(document, ["error", "bad"])).toEqual(["bad", "no"]);
  const handling = connect({ from: "review", port: "error", to: "b" })(document);
  expect(typed(handling, ["erro", "error"])).toEqual(["error", "no", "on error"]);
  expect(typed(handling, ["erro", "error", "errors"])).toEqual(["errors", "no", "error"]);
});

test("branches are laid out to the right, in the order of their ports", () => {
  const [first, a, b] = withPositions(document, kinds).nodes.map((node) => node.position!);
  expect(a!.x).toBeGreaterThan(first!.x);
  expect(a!.y).toBeLessThan(b!.y);
});

test("a node is laid out clear of an edge that skips it", () => {
  const skipping = connect({ from: "a", port: "yes", to: "b" })(document);
  const boxes = boxesOf(withPositions(skipping, kinds), kinds);
  expect(boxes.get("a")!.y + boxes.get("a")!.height).toBeLessThan(boxes.get("b")!.y);
});

test("moving one node leaves the others' drawn objects as they were", () => {
  const marks = { nodes: new Map(), edges: new Map() };
  const placed = withPositions(document, kinds);
  const before = flowNodes(placed, kinds, marks, []);
  const after = flowNodes(moveNodes(kinds, new Map([["a", { x: 1, y: 2 }]]))(placed), kinds, marks, before);
  expect(after.map((node, index) => node === before[index])).toEqual([true, false, true]);
});

test.each([600, 2000])("a loop of %i nodes is laid out from left to right", (size) => {
  const nodes = Array.from({ length: size }, (_, at) => ({ id: `n${at}`, kind: "review" }));
  const edges = nodes.map(({ id }, at) => ({ from: id, port: "yes", to: `n${(at + 1) % size}` }));
  const xs = withPositions({ nodes, edges }, kinds).nodes.map(({ position }) => position!.x);
  expect(xs.every((x, at) => at === 0 || x > xs[at - 1]!)).toBe(true);
});
