import { useCallback, useMemo } from "react";
import { Graph, type GraphProps, type SelectionChange } from "./Graph";

interface CanvasProps extends Pick<GraphProps, "document" | "kinds" | "marks" | "children"> {
  selectedId: string | undefined;
  onSelect: (id: string | undefined) => void;
}

/** A read-only graph, inside a `ReactFlowProvider`, in which one node at a time can be selected. */
export function Canvas({ selectedId, onSelect, ...graph }: CanvasProps) {
  const selection = useMemo(() => new Set(selectedId === undefined ? [] : [selectedId]), [selectedId]);
  const { nodes } = graph.document;
  const pick = useCallback(
    (changes: SelectionChange[]) => {
      const ofNodes = changes.filter((change) => nodes.some(({ id }) => id === change.id));
      if (ofNodes.length) onSelect(ofNodes.find(({ selected }) => selected)?.id);
    },
    [nodes, onSelect],
  );
  return (
    <Graph
      {...graph}
      selection={selection}
      onSelect={pick}
      edgesFocusable={false}
      multiSelectionKeyCode={null}
      selectionKeyCode={null}
    />
  );
}
