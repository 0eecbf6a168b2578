import { graphlib, layout } from "@dagrejs/dagre";
import type { Kinds } from "../api/queries";
import type { WorkflowDocument, WorkflowNode } from "../api/types";
import {
  BODY,
  BODY_MARGIN,
  boxesOf,
  COLUMN_GAP,
  freeSpot,
  HEAD_HEIGHT,
  LEAST_SIZE,
  ORIGIN,
  ROW_GAP,
  type Point,
  type Size,
} from "./geometry";
import { groupBy } from "./groupBy";
import { portNames, portOf } from "./nodes";

type Sized = WorkflowNode & { size: Size };

/** Dagre recurses along every path, and takes seconds on dense graphs. */
const MOST_FOR_DAGRE = { nodes: 600, edges: 1200 };
const MOST_TO_LAY_OUT_TWICE = 100;
const POINTS_TO_NEXT_COLUMN = 3;
const LANE = 200;

/** The plain way: a column for each distance from the first nodes. */
function columnsOf(level: Sized[], edges: { from: number; to: number }[]): Point[] {
  const leaving = groupBy(edges, ({ from }) => from);
  const distances = new Map<number, number>();
  for (const first of level.keys()) {
    if (distances.has(first)) continue;
    distances.set(first, 0);
    const reached = [first];
    for (const from of reached) {
      for (const { to } of leaving.get(from) ?? []) {
        if (!distances.has(to)) reached.push(to);
        distances.set(to, distances.get(to) ?? distances.get(from)! + 1);
      }
    }
  }
  const places: Point[] = [];
  let x = 0;
  for (const column of groupBy(distances.keys(), (at) => distances.get(at)).values()) {
    let y = 0;
    for (const at of column) {
      places[at] = { x, y };
      y += level[at]!.size.height + ROW_GAP;
    }
    x += Math.max(...column.map((at) => level[at]!.size.width)) + COLUMN_GAP;
  }
  return places;
}

/** Places for the nodes of one level, left to right along their edges, counted from (0, 0). */
function flowOf(level: Sized[], document: WorkflowDocument, kinds: Kinds): Point[] {
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    ranksep: COLUMN_GAP,
    nodesep: ROW_GAP,
    edgesep: ROW_GAP * 3,
  });
  const index = new Map(level.map((node, at) => [node.id, { at, ports: portNames(node, kinds.get(node.kind)) }]));
  // Dagre lines up centres, and edges meet at heads: so each node is given as much room above its head as below.
  level.forEach(({ size }, at) =>
    graph.setNode(`n${at}`, { width: size.width, height: 2 * size.height - HEAD_HEIGHT }),
  );
  const edges = (document.edges ?? []).flatMap((edge) => {
    const [from, to] = [index.get(edge.from), index.get(edge.to)];
    return from && to && from !== to ? [{ from: from.at, to: to.at, order: from.ports.indexOf(portOf(edge)) }] : [];
  });
  if (level.length > MOST_FOR_DAGRE.nodes || edges.length > MOST_FOR_DAGRE.edges) return columnsOf(level, edges);
  // Dagre stacks branches from the bottom up, so the last port goes first and they do not cross.
  for (const { from, to } of edges.toSorted((one, other) => other.order - one.order))
    graph.setEdge(`n${from}`, `n${to}`, {});
  layout(graph);
  // Dagre bends an edge round the columns that it skips. Ours is one curve, so it needs a wider lane.
  const skipping = graph.edges().filter((edge) => (graph.edge(edge).points?.length ?? 0) > POINTS_TO_NEXT_COLUMN);
  if (skipping.length && level.length <= MOST_TO_LAY_OUT_TWICE) {
    for (const { v, w } of skipping) graph.setEdge(v, w, { width: 1, height: LANE, labelpos: "c" });
    layout(graph);
  }
  const centres = level.map((_, at) => graph.node(`n${at}`) as Point);
  const top = Math.min(...centres.map(({ y }) => y));
  return centres.map(({ x, y }, at) => ({ x: Math.round(x - level[at]!.size.width / 2), y: Math.round(y - top) }));
}

/** Lays every node out afresh. Containers are fitted to their contents, and notes go in a row underneath. */
export function tidied(document: WorkflowDocument, kinds: Kinds): WorkflowDocument {
  const boxes = boxesOf(document, kinds);
  const shapeOf = (node: WorkflowNode) => kinds.get(node.kind)?.shape;
  const childrenOf = groupBy(document.nodes, ({ id }) => boxes.get(id)?.parent);
  const entries = new Set(document.edges?.filter(({ from, to }) => boxes.get(to)?.parent === from).map(({ to }) => to));
  const isEntry = (node: WorkflowNode) => Number(node.kind === "start" || entries.has(node.id));
  const placed = new Map<string, WorkflowNode>();

  function arrange(container: string | undefined, corner: Point): Size {
    const level = (childrenOf.get(container) ?? [])
      .toSorted((one, other) => isEntry(other) - isEntry(one)) // so that a loop is broken at the edge that leads back
      .map((node): Sized => ({
        ...node,
        size: shapeOf(node) === "container" ? arrange(node.id, BODY) : boxes.get(node.id)!,
      }));
    const extent = { ...LEAST_SIZE.container };
    let bottom = corner.y - ROW_GAP;
    function put({ size, ...node }: Sized, x: number, y: number) {
      const kept = shapeOf(node) === "node" ? {} : { size: { width: size.width, height: size.height } };
      placed.set(node.id, { ...node, position: { x, y }, ...kept });
      extent.width = Math.max(extent.width, x + size.width + BODY_MARGIN);
      extent.height = Math.max(extent.height, y + size.height + BODY_MARGIN);
    }
    const flowing = level.filter((node) => shapeOf(node) !== "note");
    flowOf(flowing, document, kinds).forEach(({ x, y }, at) => {
      put(flowing[at]!, corner.x + x, corner.y + y);
      bottom = Math.max(bottom, corner.y + y + flowing[at]!.size.height);
    });
    let { x } = corner;
    for (const note of level.filter((node) => shapeOf(node) === "note")) {
      put(note, x, bottom + 2 * ROW_GAP);
      x += note.size.width + ROW_GAP;
    }
    return extent;
  }
  arrange(undefined, ORIGIN);
  return { ...document, nodes: document.nodes.map((node) => placed.get(node.id) ?? node) };
}

/** Nodes that have a position keep it. */
export function withPositions(document: WorkflowDocument, kinds: Kinds): WorkflowDocument {
  if (document.nodes.every((node) => node.position)) return document;
  const [boxes, tidy] = [boxesOf(document, kinds), tidied(document, kinds)];
  const kept = document.nodes.flatMap(({ id, position }) => (position ? [{ ...boxes.get(id)!, ...position }] : []));
  const nodes = document.nodes.map((node, at) => {
    if (node.position) return node;
    const [box, wanted] = [boxes.get(node.id)!, tidy.nodes[at]!];
    const siblings = kept.filter(({ parent }) => parent === box.parent);
    return { ...wanted, position: freeSpot(siblings, { ...box, ...wanted.size, ...wanted.position }) };
  });
  return { ...document, nodes };
}
