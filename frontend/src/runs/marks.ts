import type { WorkflowDocument } from "../api/types";
import type { Marks, NodeMark } from "../canvas/flow";
import { edgeId, portOf } from "../graph/nodes";
import type { Visit } from "./progress";

/** Of several visits to a node, one that is unfinished or has failed is the one to see. */
export function runMarks(visits: Visit[], document: WorkflowDocument): Marks {
  const nodes = new Map<string, NodeMark>();
  const usedPorts = new Map<string, "taken" | "problem">();
  for (const { node, status, output, error } of visits) {
    const earlier = nodes.get(node);
    const shown = status === "succeeded" ? (earlier?.status ?? status) : status;
    nodes.set(node, { status: shown, visits: (earlier?.visits ?? 0) + 1 });
    if (output?.port !== undefined) usedPorts.set(`${node} ${output.port}`, error ? "problem" : "taken");
  }
  const edges = (document.edges ?? []).flatMap((edge) => {
    const mark = usedPorts.get(`${edge.from} ${portOf(edge)}`);
    return mark ? [[edgeId(edge), mark] as const] : [];
  });
  return { nodes, edges: new Map(edges) };
}
