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

/** Places for the nodes of one level, left to right along their edges, counted from (0, 0). */
function flowOf(level: Sized[], document: WorkflowDocument, kinds: Kinds): Point[] {
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    ranksep: COLUMN_GAP,
    nodesep: ROW_GAP,
    edgesep: ROW_GAP * 3,
  });
  const index = new Map(
    level.map((node, at) => [node.id, { key: `n${at}`, ports: portNames(node, kinds.get(node.kind)) }]),
  );
  // Dagre lines up centres, and edges meet at heads: so each node is given as much room above its head as below.
  level.forEach(({ size }, at) =>
    graph.setNode(`n${at}`, { width: size.width, height: 2 * size.height - HEAD_HEIGHT }),
  );
  const edges = (document.edges ?? []).flatMap((edge) => {
    const [from, to] = [index.get(edge.from), index.get(edge.to)];
    return from && to && from !== to ? [{ from: from.key, to: to.key, order: from.ports.indexOf(portOf(edge)) }] : [];
  });
  // Dagre stacks branches from the bottom up, so the last port goes first and they do not cross.
  for (const { from, to } of edges.toSorted((one, other) => other.order - one.order)) graph.setEdge(from, to, {});
  layout(graph);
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
