/** Every change to a document, as a pure function. What an edit does not touch keeps its identity. */
import type { JsonObject } from "../api/json";
import type { NodeKind, WorkflowDocument, WorkflowEdge, WorkflowNode } from "../api/types";
import type { Point } from "./geometry";
import { DEFAULT_PORT, edgeId, ERROR_PORT, hasErrorPort, listedPorts, ownPorts, portOf } from "./nodes";

export type Edit = (document: WorkflowDocument) => WorkflowDocument;

export const inTurn =
  (...edits: Edit[]): Edit =>
  (document) =>
    edits.reduce((edited, edit) => edit(edited), document);

export function freeId(wanted: string, taken: ReadonlySet<string>): string {
  const stem = wanted.replace(/_\d+$/, "").slice(0, 58);
  let id = wanted;
  for (let number = 2; taken.has(id); number++) id = `${stem}_${number}`;
  return id;
}

export function newNode(document: WorkflowDocument, kind: NodeKind, position: Point): WorkflowNode {
  const stem = kind.name.replace(/\W/g, "_").slice(0, 58); // so that expressions can write nodes.ID
  const id = freeId(stem, new Set(document.nodes.map((node) => node.id)));
  return { id, kind: kind.name, position, config: kind.initial_config };
}

export const renameWorkflow =
  (name: string): Edit =>
  (document) => ({ ...document, name });

export const addNode =
  (node: WorkflowNode): Edit =>
  (document) => ({ ...document, nodes: [...document.nodes, node] });

export const updateNode =
  (id: string, change: Partial<WorkflowNode>): Edit =>
  (document) => ({
    ...document,
    nodes: document.nodes.map((node) => (node.id === id ? { ...node, ...change } : node)),
  });

export const connect =
  (edge: WorkflowEdge): Edit =>
  (document) => {
    const edges = document.edges ?? [];
    return edges.some((other) => edgeId(other) === edgeId(edge)) ? document : { ...document, edges: [...edges, edge] };
  };

export const remove =
  (nodeIds: string[], edgeIds: string[] = []): Edit =>
  (document) => {
    const [nodes, edges] = [new Set(nodeIds), new Set(edgeIds)];
    return {
      ...document,
      nodes: document.nodes.filter((node) => !nodes.has(node.id)),
      edges: document.edges?.filter((edge) => !edges.has(edgeId(edge)) && !nodes.has(edge.from) && !nodes.has(edge.to)),
    };
  };

/** Old and new names, for the ports that kept their place in the list and took a name that was free. */
export function renamedPorts(before: WorkflowNode, after: WorkflowNode, kind: NodeKind): [string, string][] {
  const [old, now] = [listedPorts(before, kind), listedPorts(after, kind)];
  const [had, has] = [ownPorts(before, kind), ownPorts(after, kind)];
  return old.flatMap((port, at): [string, string][] => {
    const name = now[at];
    const isRenamed = old.length === now.length && port !== undefined && name !== undefined;
    return isRenamed && !has.includes(port) && !had.includes(name) ? [[port, name]] : [];
  });
}

/** Holds a failure's edges while one of the node's own ports is named "error". It shows as a problem. */
const DISPLACED_ERROR_PORT = "on error";

/** Edges and a pin follow a renamed port. Edges go with a removed one. */
export const configure =
  (id: string, kind: NodeKind, config: JsonObject): Edit =>
  (document) => {
    const node = document.nodes.find((each) => each.id === id);
    if (!node) return document;
    const changed = { ...node, config };
    const [before, after] = [listedPorts(node, kind), listedPorts(changed, kind)];
    const [had, has] = [ownPorts(node, kind), ownPorts(changed, kind)];
    const renames = new Map(renamedPorts(node, changed, kind));
    const failurePort = (of: WorkflowNode) => (hasErrorPort(of, kind) ? ERROR_PORT : DISPLACED_ERROR_PORT);
    // While a name was typed it may have passed through another port's, and its edges were left behind then.
    const freed = after.find(
      (name, at) =>
        before.length === after.length && name !== undefined && !had.includes(name) && has.includes(before[at] ?? ""),
    );
    const edges = document.edges?.flatMap((edge) => {
      const port = portOf(edge);
      if (edge.from !== id) return [edge];
      if (port === failurePort(node) && !had.includes(port)) return [{ ...edge, port: failurePort(changed) }];
      if (has.includes(port)) return [edge];
      if (had.includes(port) && after.length < before.length) return [];
      return [{ ...edge, port: (had.includes(port) ? renames.get(port) : freed) ?? edge.port }];
    });
    const pinnedPort = node.pin && renames.get(node.pin.port ?? DEFAULT_PORT);
    const pin = node.pin && typeof pinnedPort === "string" ? { pin: { ...node.pin, port: pinnedPort } } : {};
    return { ...updateNode(id, { config, ...pin })(document), edges };
  };
