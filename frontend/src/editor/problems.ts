import type { Problem, WorkflowEdge } from "../api/types";
import type { Marks } from "../canvas/flow";
import { edgeId } from "../graph/nodes";
import { humanize } from "../ui/format";

/** "cases.0.when" reads "Cases 1 when". */
export function describeProblem({ setting, message }: Problem): string {
  const place = setting
    ?.split(".")
    .map((part) => (/^\d+$/.test(part) ? Number(part) + 1 : part))
    .join(" ");
  return place ? `${humanize(place)}: ${message}` : message;
}

export function problemMarks(problems: Problem[]): Marks {
  const nodes = new Map<string, { problems: string[] }>();
  const edges = new Map<string, "problem">();
  for (const problem of problems) {
    if (problem.edge) edges.set(edgeId(problem.edge as WorkflowEdge), "problem");
    if (problem.node)
      nodes.set(problem.node, { problems: [...(nodes.get(problem.node)?.problems ?? []), describeProblem(problem)] });
  }
  return { nodes, edges };
}
