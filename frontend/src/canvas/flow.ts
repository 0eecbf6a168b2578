/** From a document to React Flow's nodes and edges. */
import type { Edge, Node } from "@xyflow/react";
import { sameJson } from "../api/json";
import type { Kinds } from "../api/queries";
import type { RunStatus, WorkflowDocument } from "../api/types";
import { edgeId, nodeTitle, portNames, portOf, summaryLine } from "../graph/nodes";

export type NodeMark = {
  status?: RunStatus;
  visits?: number;
  problems?: string[];
};

/** What the editor or a run has to say about each node and edge, by id. */
export interface Marks {
  nodes: ReadonlyMap<string, NodeMark>;
  edges: ReadonlyMap<string, "taken" | "problem">;
}

type CardData = NodeMark & {
  title: string;
  summary: string;
  icon: string | undefined;
  hasInlet: boolean;
  ports: string[];
  /** Ports that only edges name. They are drawn so that those edges can be seen and deleted. */
  missingPorts: string[];
};

export type FlowNode = Node<CardData, "card">;

/** React Flow takes an empty handle id for none, and a port's name is empty while it is being typed. */
export const handleId = (port: string) => `port:${encodeURIComponent(port)}`;
export const portOfHandle = (handle: string) => decodeURIComponent(handle.slice("port:".length));

const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));

/** Reuses each of `previous` that would look the same, since React Flow redraws by identity. */
export function flowNodes(document: WorkflowDocument, kinds: Kinds, marks: Marks, previous: FlowNode[]): FlowNode[] {
  const known = byId(previous);
  const usedPorts = new Map<string, Set<string>>();
  for (const edge of document.edges ?? [])
    usedPorts.set(edge.from, (usedPorts.get(edge.from) ?? new Set<string>()).add(portOf(edge)));
  const targets = new Set(document.edges?.map((edge) => edge.to));

  return document.nodes.map((node) => {
    const kind = kinds.get(node.kind);
    const ports = portNames(node, kind);
    const data: CardData = {
      title: nodeTitle(node, kind),
      summary: summaryLine(node, kind).slice(0, 200),
      icon: kind?.icon,
      hasInlet: kind?.inlet !== "none" || targets.has(node.id),
      ports,
      missingPorts: [...(usedPorts.get(node.id) ?? [])].filter((port) => !ports.includes(port)),
      ...marks.nodes.get(node.id),
    };
    const old = known.get(node.id);
    const position = (old?.dragging ? old.position : node.position) ?? { x: 0, y: 0 };
    if (old && old.position.x === position.x && old.position.y === position.y && sameJson(old.data, data)) return old;
    return { ...old, id: node.id, type: "card", position, data, ariaLabel: data.title };
  });
}

export function flowEdges(document: WorkflowDocument, marks: Marks, previous: Edge[]): Edge[] {
  const known = byId(previous);
  const edges = (document.edges ?? []).map((edge): Edge => {
    const id = edgeId(edge);
    const [old, className] = [known.get(id), marks.edges.get(id)];
    if (old && old.className === className) return old;
    const ariaLabel = `Edge from ${edge.from} (${portOf(edge)}) to ${edge.to}`;
    return {
      ...old,
      id,
      type: "link",
      source: edge.from,
      sourceHandle: handleId(portOf(edge)),
      target: edge.to,
      className,
      ariaLabel,
    };
  });
  return [...byId(edges).values()];
}
