import { TriangleAlert } from "lucide-react";
import { nodeTitle } from "../graph/nodes";
import { useCommands } from "./commands";
import { useDraft, useEditor } from "./context";
import { describeProblem } from "./problems";

const MOST_SHOWN = 100;

export function ProblemList({ onChoose }: { onChoose?: () => void }) {
  const { kinds } = useEditor();
  const problems = useDraft((state) => state.problems);
  const nodes = useDraft((state) => state.document.nodes);
  const { reveal } = useCommands();
  return (
    <div>
      {problems.slice(0, MOST_SHOWN).map((problem, index) => {
        const node = nodes.find(({ id }) => id === (problem.node ?? problem.edge?.from));
        return (
          <button
            key={index}
            type="button"
            className="problem-item"
            onClick={() => {
              onChoose?.();
              if (node) reveal(node.id);
            }}
          >
            <TriangleAlert className="toned" data-tone="warning" />
            <span>
              <strong>{node ? nodeTitle(node, kinds.get(node.kind)) : "Workflow"}</strong> {describeProblem(problem)}
            </span>
          </button>
        );
      })}
      {problems.length > MOST_SHOWN && <p className="muted">And {problems.length - MOST_SHOWN} more.</p>}
    </div>
  );
}
