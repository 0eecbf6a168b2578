import type { Kinds } from "../../api/queries";
import type { WorkflowDocument, WorkflowEdge } from "../../api/types";
import type { EdgeMark, Marks, NodeMark } from "../../canvas/flow";
import { boxesOf, freeSpot } from "../../graph/geometry";
import { withPositions } from "../../graph/layout";
import { edgeId } from "../../graph/nodes";
import type { Comparison } from "../publishing";

/** The later document, marked, with what it has lost drawn near where it was. */
export function overlaid(
  { before, after, changes }: Comparison,
  kinds: Kinds,
): { document: WorkflowDocument; marks: Marks } {
  const [nodes, edges] = [new Map<string, NodeMark>(), new Map<string, EdgeMark>()];
  for (const { type, node, edge } of changes) {
    if (type === "moved") continue;
    if (edge) edges.set(edgeId(edge as WorkflowEdge), type);
    if (node) nodes.set(node, { difference: type });
  }
  const [earlier, later] = [withPositions(before ?? { nodes: [] }, kinds), withPositions(after, kinds)];
  const isRemoved = (id: string) => nodes.get(id)?.difference === "removed";
  const taken = [...boxesOf(later, kinds).values()];
  const lost = earlier.nodes
    .filter(({ id }) => isRemoved(id))
    .map((node) => {
      const box = boxesOf(earlier, kinds).get(node.id)!;
      if (isRemoved(box.parent ?? "")) return node;
      const position = freeSpot(taken, box);
      taken.push({ ...box, ...position });
      return { ...node, parent: undefined, position };
    });
  const lostEdges = earlier.edges?.filter((edge) => edges.get(edgeId(edge)) === "removed") ?? [];
  return {
    document: { nodes: [...later.nodes, ...lost], edges: [...(later.edges ?? []), ...lostEdges] },
    marks: { nodes, edges },
  };
}
