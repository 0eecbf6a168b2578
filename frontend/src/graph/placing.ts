/** Edits that depend on where things are: moving across a container's border, and adding a node where it fits. */
import type { Kinds } from "../api/queries";
import type { NodeKind, WorkflowDocument, WorkflowEdge, WorkflowNode } from "../api/types";
import { addNode, connect, inTurn, newNode, remove, updateNode, type Edit } from "./edits";
import {
  BODY,
  boxesOf,
  COLUMN_GAP,
  containerAt,
  freeSpot,
  HEAD_HEIGHT,
  NODE_WIDTH,
  ORIGIN,
  withContents,
  type Point,
} from "./geometry";
import { edgeId, ITEM_PORT, onwardPorts, portOf } from "./nodes";

export interface Outlet {
  from: string;
  port: string;
}

const headCentre = ({ x, y }: Point) => ({ x: x + NODE_WIDTH / 2, y: y + HEAD_HEIGHT / 2 });

/** `node` at an absolute point, inside `parent` if there is one. */
function within(document: WorkflowDocument, kinds: Kinds, node: WorkflowNode, at: Point, parent: string | undefined) {
  const corner = parent === undefined ? undefined : boxesOf(document, kinds).get(parent);
  const position = corner
    ? {
        x: Math.max(Math.round(at.x - corner.x), BODY.x - ROOM_FOR_EDGE),
        y: Math.max(Math.round(at.y - corner.y), HEAD_HEIGHT + 12),
      }
    : { x: Math.round(at.x), y: Math.round(at.y) };
  return { ...node, position, parent };
}
const ROOM_FOR_EDGE = 24;

/** Each position counts from the node's present container. The node joins the container that it is let go over. */
export const moveNodes =
  (kinds: Kinds, positions: ReadonlyMap<string, Point>): Edit =>
  (document) => {
    const boxes = boxesOf(document, kinds);
    const moving = withContents(document, kinds, positions.keys());
    const nodes = document.nodes.map((node) => {
      const [to, box, from] = [positions.get(node.id), boxes.get(node.id), node.position ?? ORIGIN];
      if (!to || !box || (to.x === from.x && to.y === from.y) || moving.has(box.parent ?? "")) return node;
      const at = { x: box.x + to.x - from.x, y: box.y + to.y - from.y };
      const parent = node.kind === "start" ? undefined : containerAt(document, kinds, headCentre(at), moving);
      return within(document, kinds, node, at, parent);
    });
    return nodes.some((node, index) => node !== document.nodes[index]) ? { ...document, nodes } : document;
  };

export function freeOutlet(document: WorkflowDocument, kinds: Kinds, node: WorkflowNode): Outlet | undefined {
  const used = new Set(document.edges?.filter(({ from }) => from === node.id).map(portOf));
  const port = onwardPorts(node, kinds.get(node.kind)).find((name) => !used.has(name));
  return port === undefined ? undefined : { from: node.id, port };
}

/** The container that whatever follows this outlet must be in. */
export function levelAfter(document: WorkflowDocument, kinds: Kinds, { from, port }: Outlet) {
  const kind = kinds.get(document.nodes.find(({ id }) => id === from)?.kind ?? "");
  return kind?.shape === "container" && port === ITEM_PORT ? from : boxesOf(document, kinds).get(from)?.parent;
}

/** A container comes with the output node that ends its body, and with room to drop a node before that. */
function withBody(node: WorkflowNode, kinds: Kinds): Edit {
  const output = kinds.get("output");
  return (document) => {
    if (kinds.get(node.kind)?.shape !== "container" || !output) return document;
    const end = { ...newNode(document, output, { x: BODY.x + NODE_WIDTH + COLUMN_GAP, y: BODY.y }), parent: node.id };
    return inTurn(addNode(end), connect({ from: node.id, port: ITEM_PORT, to: end.id }))(document);
  };
}

/** Pushes to the right whatever a node, or the containers that grew with it, now crowd. */
const makeRoomFor =
  (id: string, kinds: Kinds): Edit =>
  (document) => {
    const boxes = boxesOf(document, kinds);
    const box = boxes.get(id)!;
    const ahead = new Map(
      [...boxes].filter(([other, { parent, x }]) => other !== id && parent === box.parent && x >= box.x),
    );
    const level = [...ahead.values()].filter(({ y, height }) => y < box.y + box.height && box.y < y + height);
    const push = Math.max(0, ...level.map(({ x }) => box.x + box.width + COLUMN_GAP - x));
    const nodes = document.nodes.map((node) =>
      push && node.position && ahead.has(node.id)
        ? { ...node, position: { x: node.position.x + push, y: node.position.y } }
        : node,
    );
    return box.parent ? makeRoomFor(box.parent, kinds)({ ...document, nodes }) : { ...document, nodes };
  };

export function fitsOnEdge(node: WorkflowNode, kinds: Kinds) {
  return kinds.get(node.kind)?.inlet !== "none" && onwardPorts(node, kinds.get(node.kind)).length > 0;
}

/** Leads `edge` through a node, which moves in between its ends. */
export const insertOnEdge =
  (kinds: Kinds, id: string, edge: WorkflowEdge): Edit =>
  (document) => {
    const boxes = boxesOf(document, kinds);
    const node = document.nodes.find((each) => each.id === id);
    const [own, source, target] = [boxes.get(id), boxes.get(edge.from), boxes.get(edge.to)];
    if (!node || !own || !source || !target || !fitsOnEdge(node, kinds)) return document;
    const earliest = target.parent === edge.from ? source.x + BODY.x : source.x + source.width + COLUMN_GAP;
    const at = target.x > source.x ? { x: Math.min(earliest, target.x), y: target.y } : own;
    return inTurn(
      updateNode(id, within(document, kinds, node, at, target.parent)),
      remove([], [edgeId(edge)]),
      connect({ ...edge, to: id }),
      connect({ from: id, port: onwardPorts(node, kinds.get(node.kind))[0], to: edge.to }),
      makeRoomFor(id, kinds),
    )(document);
  };

export interface Destination {
  /** The absolute place of the node's corner. Without one, it goes to the right of `outlet`'s node, or of `beside`. */
  at?: Point;
  outlet?: Outlet;
  beside?: string;
  edge?: WorkflowEdge;
}

/** The new node's id, and the edit that adds it. */
export function placeNew(document: WorkflowDocument, kinds: Kinds, kind: NodeKind, to: Destination): [string, Edit] {
  const boxes = boxesOf(document, kinds);
  const outlet = kind.inlet === "none" ? undefined : to.outlet;
  const previous = boxes.get(to.outlet?.from ?? to.beside ?? "");
  const under = to.at ? containerAt(document, kinds, headCentre(to.at)) : previous?.parent;
  const parent = kind.name === "start" ? undefined : outlet ? levelAfter(document, kinds, outlet) : under;
  const wanted = !previous
    ? ORIGIN
    : parent !== undefined && parent === outlet?.from
      ? { x: previous.x + BODY.x, y: previous.y + BODY.y }
      : { x: previous.x + previous.width + COLUMN_GAP, y: previous.y };
  const siblings = [...boxes.values()].filter((box) => box.parent === parent);
  const at = to.at ?? freeSpot(siblings, { ...wanted, width: NODE_WIDTH, height: HEAD_HEIGHT });
  const node = within(document, kinds, newNode(document, kind, at), at, parent);
  const edits = [addNode(node), withBody(node, kinds)];
  if (to.edge) edits.push(insertOnEdge(kinds, node.id, to.edge));
  else if (outlet) edits.push(connect({ ...outlet, to: node.id }));
  if (parent !== undefined) edits.push(makeRoomFor(parent, kinds));
  return [node.id, inTurn(...edits)];
}
