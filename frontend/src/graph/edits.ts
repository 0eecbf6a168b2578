/** Every change to a document, as a pure function. What an edit does not touch keeps its identity. */
import type { JsonObject } from "../api/json";
import type { NodeKind, WorkflowDocument, WorkflowEdge, WorkflowNode } from "../api/types";
import type { Point } from "./geometry";
import { edgeId, listedPorts, portNames, portOf } from "./nodes";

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

/** Edges follow a renamed port, and go with a removed one. */
export const configure =
  (id: string, kind: NodeKind, config: JsonObject): Edit =>
  (document) => {
    const node = document.nodes.find((each) => each.id === id);
    if (!node) return document;
    const changed = { ...node, config };
    const [before, after] = [listedPorts(node, kind), listedPorts(changed, kind)];
    const [had, has] = [portNames(node, kind), portNames(changed, kind)];
    const edges = document.edges?.flatMap((edge) => {
      const port = portOf(edge);
      if (edge.from !== id || has.includes(port) || !had.includes(port)) return [edge];
      if (after.length < before.length) return [];
      const renamed = after[before.indexOf(port)];
      // Passing through another port's name while typing must not merge the two ports' edges.
      return [renamed === undefined || had.includes(renamed) ? edge : { ...edge, port: renamed }];
    });
    return { ...updateNode(id, { config })(document), edges };
  };
