import { TriangleAlert } from "lucide-react";
import { nodeTitle } from "../graph/nodes";
import { useDraft, useEditor } from "./context";
import { describeProblem } from "./problems";
import { useReveal } from "./useReveal";

export function ProblemList({ onChoose }: { onChoose?: () => void }) {
  const { kinds } = useEditor();
  const problems = useDraft((state) => state.problems);
  const nodes = useDraft((state) => state.document.nodes);
  const reveal = useReveal();
  return (
    <div>
      {problems.map((problem, index) => {
        const node = nodes.find(({ id }) => id === (problem.node ?? problem.edge?.from));
        return (
          <button
            key={index}
            type="button"
            className="problem-item"
            onClick={() => {
              if (node) reveal(node.id);
              onChoose?.();
            }}
          >
            <TriangleAlert className="toned" data-tone="warning" />
            <span>
              <strong>{node ? nodeTitle(node, kinds.get(node.kind)) : "Workflow"}</strong> {describeProblem(problem)}
            </span>
          </button>
        );
      })}
    </div>
  );
}
