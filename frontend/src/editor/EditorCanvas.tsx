import { useMemo, type DragEvent } from "react";
import { Canvas } from "../canvas/Canvas";
import { useDraft, useEditor } from "./context";
import { problemMarks } from "./problems";
import { KIND_DRAG_TYPE, useAddNode } from "./useAddNode";

export function EditorCanvas({ selectedId }: { selectedId: string | undefined }) {
  const { draft, kinds, readOnly, select } = useEditor();
  const document = useDraft((state) => state.document);
  const problems = useDraft((state) => state.problems);
  const marks = useMemo(() => problemMarks(problems), [problems]);
  const { addAt } = useAddNode();

  function onDrop(event: DragEvent) {
    const kind = kinds.get(event.dataTransfer.getData(KIND_DRAG_TYPE));
    if (!kind || readOnly) return;
    event.preventDefault();
    addAt(kind, { x: event.clientX, y: event.clientY });
  }

  return (
    <div
      className="workbench-canvas"
      onDragOver={(event) => event.dataTransfer.types.includes(KIND_DRAG_TYPE) && event.preventDefault()}
      onDrop={onDrop}
    >
      <Canvas
        document={document}
        kinds={kinds}
        marks={marks}
        selectedId={selectedId}
        onSelect={select}
        onEdit={readOnly ? undefined : draft.edit}
      />
      {!readOnly && document.nodes.length <= 1 && (
        <p className="canvas-hint">Drag a node in from the left, then join the dots to connect it.</p>
      )}
    </div>
  );
}
