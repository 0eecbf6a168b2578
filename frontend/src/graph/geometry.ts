/** Where nodes are and how large. A node's `position` counts from its container's corner; a box is absolute. */
import type { Kinds } from "../api/queries";
import type { Schemas, WorkflowDocument, WorkflowNode } from "../api/types";
import { groupBy } from "./groupBy";
import { ERROR_PORT, portOf, portRows } from "./nodes";

export type Point = Schemas["Position"];
export type Size = Schemas["Size"];
export type Box = Point & Size & { parent: string | undefined };

// These follow canvas.css.
export const NODE_WIDTH = 184;
export const HEAD_HEIGHT = 52;
export const PORT_HEIGHT = 22;
export const PORTS_MARGIN = 7;
export const COLUMN_GAP = 56;
export const ROW_GAP = 32;
/** Where a container's body begins: under its head, and right of its item port. */
export const BODY: Point = { x: 104, y: 76 };
export const BODY_MARGIN = 28;
export const LEAST_SIZE = { container: { width: 320, height: 156 }, note: { width: 120, height: 60 } };
const NOTE_SIZE: Size = { width: 220, height: 110 };
export const ORIGIN: Point = { x: 0, y: 0 };

/** Each node's container. A draft may name one that is missing, or that is inside the node itself. */
function parentsOf(document: WorkflowDocument, kinds: Kinds): Map<string, string> {
  const containers = new Set(
    document.nodes.filter(({ kind }) => kinds.get(kind)?.shape === "container").map(({ id }) => id),
  );
  const parents = new Map<string, string>();
  for (const { id, parent } of document.nodes) {
    let above = parent ?? undefined;
    while (above !== undefined && above !== id) above = parents.get(above);
    if (parent && containers.has(parent) && above === undefined) parents.set(id, parent);
  }
  return parents;
}

function measure(document: WorkflowDocument, kinds: Kinds): Map<string, Box> {
  const parents = parentsOf(document, kinds);
  const childrenOf = groupBy(document.nodes, ({ id }) => parents.get(id));
  const failing = new Set(document.edges?.filter((edge) => portOf(edge) === ERROR_PORT).map(({ from }) => from));
  const boxes = new Map<string, Box>();

  function place(node: WorkflowNode, corner: Point): Box {
    const kind = kinds.get(node.kind);
    const { x, y } = node.position ?? ORIGIN;
    const rows = portRows(node, kind, failing.has(node.id)).length;
    const size =
      kind?.shape === "container"
        ? (node.size ?? LEAST_SIZE.container)
        : kind?.shape === "note"
          ? (node.size ?? NOTE_SIZE)
          : { width: NODE_WIDTH, height: HEAD_HEIGHT + (rows && PORTS_MARGIN + rows * PORT_HEIGHT) };
    const box = { x: corner.x + x, y: corner.y + y, ...size, parent: parents.get(node.id) };
    boxes.set(node.id, box);
    for (const child of childrenOf.get(node.id) ?? []) {
      const inner = place(child, box);
      box.width = Math.max(box.width, inner.x + inner.width + BODY_MARGIN - box.x);
      box.height = Math.max(box.height, inner.y + inner.height + BODY_MARGIN - box.y);
    }
    return box;
  }
  for (const node of childrenOf.get(undefined) ?? []) place(node, ORIGIN);
  return boxes;
}

const measured = new WeakMap<WorkflowDocument, Map<string, Box>>();

/** By id, each container before what is in it. A container is at least as large as its contents. */
export function boxesOf(document: WorkflowDocument, kinds: Kinds): ReadonlyMap<string, Box> {
  const boxes = measured.get(document) ?? measure(document, kinds);
  measured.set(document, boxes);
  return boxes;
}

/** The smallest rectangle that holds them all. */
export function around(boxes: Box[]): Point & Size {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  return { x, y, width, height };
}

/** These nodes and all that they contain. */
export function withContents(document: WorkflowDocument, kinds: Kinds, ids: Iterable<string>): Set<string> {
  const found = new Set(ids);
  for (const [id, { parent }] of boxesOf(document, kinds)) if (parent && found.has(parent)) found.add(id);
  return found;
}

/** The innermost container whose area holds the point. */
export function containerAt(document: WorkflowDocument, kinds: Kinds, { x, y }: Point, except?: ReadonlySet<string>) {
  const containers = new Set(
    document.nodes
      .filter(({ id, kind }) => kinds.get(kind)?.shape === "container" && !except?.has(id))
      .map(({ id }) => id),
  );
  return [...boxesOf(document, kinds)].findLast(
    ([id, box]) => containers.has(id) && x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height,
  )?.[0];
}

/** The first place at or below `wanted` where it covers none of `others`. */
export function freeSpot(others: Box[], wanted: Point & Size): Point {
  const column = others.filter((box) => box.x < wanted.x + wanted.width && wanted.x < box.x + box.width);
  let { y } = wanted;
  for (const box of column.toSorted((one, other) => one.y - other.y)) {
    if (y + wanted.height + ROW_GAP > box.y && y < box.y + box.height + ROW_GAP) y = box.y + box.height + ROW_GAP;
  }
  return { x: wanted.x, y };
}
