/** From a document to React Flow's nodes and edges. */
import type { Edge, Node } from "@xyflow/react";
import { sameJson } from "../api/json";
import type { Kinds } from "../api/queries";
import type { NodeKind, RunStatus, WorkflowDocument, WorkflowNode } from "../api/types";
import { boxesOf, ORIGIN } from "../graph/geometry";
import { groupBy } from "../graph/groupBy";
import { edgeId, ERROR_PORT, nodeTitle, portNames, portOf, portRows, summaryLine } from "../graph/nodes";
import { cardMeasures, handleId, type CardPorts } from "./handles";

export type Difference = "added" | "removed" | "changed";

export type NodeMark = {
  status?: RunStatus;
  visits?: number;
  problems?: string[];
  difference?: Difference;
  isPinned?: boolean;
};

export type EdgeMark = "taken" | "problem" | "target" | Difference;

/** What the editor or a run has to say about each node and edge, by id. */
export interface Marks {
  nodes: ReadonlyMap<string, NodeMark>;
  edges: ReadonlyMap<string, EdgeMark>;
}

export type CardData = NodeMark & { title: string; summary: string; icon: string | undefined } & CardPorts;

export type FlowNode = Node<CardData, NodeKind["shape"]>;

const NOTHING: ReadonlySet<string> = new Set();
const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));

/** What each card was made from, so that an edit to one node costs the others only a comparison. */
const sources = new WeakMap<CardData, unknown[]>();

function cardData(node: WorkflowNode, kind: NodeKind | undefined, used: string[], isTarget: boolean): CardData {
  const ports = portNames(node, kind);
  return {
    title: nodeTitle(node, kind),
    summary: summaryLine(node, kind).slice(0, kind?.shape === "note" ? undefined : 200),
    icon: kind?.icon,
    hasInlet: kind?.inlet !== "none" || isTarget,
    ports,
    rows: portRows(node, kind, used.includes(ERROR_PORT)),
    missingPorts: [...new Set(used)].filter((port) => !ports.includes(port)),
  };
}

/** Reuses each of `previous` that would look the same, since React Flow redraws by identity. */
export function flowNodes(
  document: WorkflowDocument,
  kinds: Kinds,
  marks: Marks,
  previous: FlowNode[],
  selection = NOTHING,
): FlowNode[] {
  const [known, nodes] = [byId(previous), byId(document.nodes)];
  const leaving = groupBy(document.edges ?? [], ({ from }) => from);
  const targets = new Set(document.edges?.map((edge) => edge.to));

  return [...boxesOf(document, kinds)].map(([id, { width, height, parent }]) => {
    const [node, old, mark] = [nodes.get(id)!, known.get(id), marks.nodes.get(id)];
    const kind = kinds.get(node.kind);
    const used = leaving.get(id)?.map(portOf) ?? [];
    const source = [node, mark, targets.has(id), used.length, used.join("\n")];
    let data = old?.data;
    if (!data || !sources.get(data)?.every((part, at) => part === source[at])) {
      const fresh = { ...cardData(node, kind, used, targets.has(id)), ...mark };
      if (!data || !sameJson(data, fresh)) data = fresh;
      sources.set(data, source);
    }
    const type = kind?.shape ?? "node";
    const position = (old?.dragging ? old.position : node.position) ?? ORIGIN;
    const size = type === "node" || old?.resizing ? {} : { width, height };
    const wanted: Partial<FlowNode> = { data, type, parentId: parent, selected: selection.has(id), ...size };
    const isSame = old && Object.entries(wanted).every(([key, value]) => old[key as keyof FlowNode] === value);
    if (isSame && old.position.x === position.x && old.position.y === position.y) return old;
    const isKnown = old?.data === data && old.type === type;
    const measures = isKnown
      ? {}
      : type === "node"
        ? cardMeasures(data)
        : { handles: undefined, measured: old?.measured ?? { width, height } };
    return { ...old, ...measures, ...wanted, id, data, type, position, ariaLabel: data.title };
  });
}

export function flowEdges(document: WorkflowDocument, marks: Marks, previous: Edge[], selection = NOTHING): Edge[] {
  const known = byId(previous);
  const drawn = (document.edges ?? []).map((edge): Edge => {
    const id = edgeId(edge);
    const [old, className, selected] = [known.get(id), marks.edges.get(id), selection.has(id)];
    if (old && old.className === className && old.selected === selected) return old;
    return {
      id,
      type: "link",
      source: edge.from,
      sourceHandle: handleId(portOf(edge)),
      target: edge.to,
      className,
      selected,
      ariaLabel: `Edge from ${edge.from} (${portOf(edge)}) to ${edge.to}`,
    };
  });
  const edges = [...byId(drawn).values()];
  return edges.length === previous.length && edges.every((edge, at) => edge === previous[at]) ? previous : edges;
}
