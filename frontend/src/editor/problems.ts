import { useMemo } from "react";
import type { Problem, WorkflowEdge } from "../api/types";
import type { Marks } from "../canvas/flow";
import { edgeId } from "../graph/nodes";
import { humanize } from "../ui/format";
import { useDraft, useView } from "./context";

/** "cases.0.when" reads "Cases 1 when". */
export function describeProblem({ setting, message }: Problem): string {
  const place = setting
    ?.split(".")
    .map((part) => (/^\d+$/.test(part) ? Number(part) + 1 : part))
    .join(" ");
  return place ? `${humanize(place)}: ${message}` : message;
}

/** All that the editor draws on the graph: problems, pins, the test on show and the edge under a dragged node. */
export function useMarks(): Marks {
  const problems = useDraft((state) => state.problems);
  const pinned = useDraft(({ document }) => document.nodes.flatMap(({ id, pin }) => (pin ? id : [])).join(" "));
  const tested = useView((view) => view.test?.marks);
  const dropEdge = useView((view) => view.dropEdge);
  return useMemo(() => {
    const [nodes, edges] = [new Map(tested?.nodes), new Map(tested?.edges)];
    for (const id of pinned.split(" ")) nodes.set(id, { ...nodes.get(id), isPinned: true });
    for (const problem of problems) {
      if (problem.edge) edges.set(edgeId(problem.edge as WorkflowEdge), "problem");
      if (!problem.node) continue;
      const mark = nodes.get(problem.node);
      nodes.set(problem.node, { ...mark, problems: [...(mark?.problems ?? []), describeProblem(problem)] });
    }
    if (dropEdge) edges.set(dropEdge, "target");
    return { nodes, edges };
  }, [problems, pinned, tested, dropEdge]);
}
