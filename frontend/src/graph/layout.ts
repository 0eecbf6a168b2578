import { graphlib, layout } from "@dagrejs/dagre";
import type { Kinds } from "../api/queries";
import type { Schemas, WorkflowDocument, WorkflowNode } from "../api/types";
import { DEFAULT_PORT, portNames, portOf } from "./nodes";

export type Point = Schemas["Position"];

// These follow .node in canvas.css.
export const NODE_WIDTH = 184;
export const HEAD_HEIGHT = 52;
const PORT_HEIGHT = 24;
export const COLUMN_GAP = 48;
const ROW_GAP = 36;

function nodeHeight(node: WorkflowNode, kinds: Kinds) {
  const ports = portNames(node, kinds.get(node.kind));
  return HEAD_HEIGHT + PORT_HEIGHT * (ports.every((port) => port === DEFAULT_PORT) ? 0 : ports.length);
}

/** Nodes that have a position keep it. */
export function withPositions(document: WorkflowDocument, kinds: Kinds): WorkflowDocument {
  if (document.nodes.every((node) => node.position)) return document;
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    ranksep: COLUMN_GAP,
    nodesep: ROW_GAP * 2,
    edgesep: ROW_GAP * 4,
  });
  const index = new Map(
    document.nodes.map((node, at) => [node.id, { key: `n${at}`, ports: portNames(node, kinds.get(node.kind)) }]),
  );
  document.nodes.forEach((node, at) => graph.setNode(`n${at}`, { width: NODE_WIDTH, height: nodeHeight(node, kinds) }));
  // Dagre stacks branches from the bottom up, so the last port goes first and they do not cross.
  const edges = (document.edges ?? []).flatMap((edge) => {
    const [from, to] = [index.get(edge.from), index.get(edge.to)];
    return from && to ? [{ from: from.key, to: to.key, order: from.ports.indexOf(portOf(edge)) }] : [];
  });
  for (const { from, to } of edges.toSorted((one, other) => other.order - one.order)) graph.setEdge(from, to, {});
  layout(graph);

  const placed = document.nodes.filter((node) => node.position);
  const nodes = document.nodes.map((node, at) => {
    if (node.position) return node;
    const { x, y } = graph.node(`n${at}`) as Point;
    return {
      ...node,
      position: freeSpot(placed, kinds, { x: Math.round(x - NODE_WIDTH / 2), y: Math.round(y - HEAD_HEIGHT / 2) }),
    };
  });
  return { ...document, nodes };
}

/** The first place at or below `wanted` that covers no node. */
export function freeSpot(nodes: WorkflowNode[], kinds: Kinds, wanted: Point): Point {
  const column = nodes
    .flatMap((node) =>
      node.position && Math.abs(node.position.x - wanted.x) < NODE_WIDTH
        ? [{ top: node.position.y, height: nodeHeight(node, kinds) }]
        : [],
    )
    .toSorted((one, other) => one.top - other.top);
  let { y } = wanted;
  for (const { top, height } of column) {
    if (y + HEAD_HEIGHT + ROW_GAP > top && y < top + height + ROW_GAP) y = top + height + ROW_GAP;
  }
  return { x: wanted.x, y };
}
