import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import { useParams } from "wouter";
import { api } from "../api/client";
import { useKinds, useMay, type Kinds } from "../api/queries";
import type { Workflow } from "../api/types";
import { Loaded } from "../ui";
import { EditorContext } from "./context";
import { EditorCanvas } from "./EditorCanvas";
import { EditorHeader } from "./EditorHeader";
import { Inspector } from "./Inspector";
import { openDraft } from "./openDraft";
import { Palette } from "./Palette";
import { SaveTrouble } from "./SaveState";

export default function EditorPage() {
  const { id } = useParams<{ id: string }>();
  const kinds = useKinds();
  // Read once for each opening: from then on the draft store has the newest copy.
  const workflow = useQuery({
    queryKey: ["draft", id],
    queryFn: () => api.get<Workflow>(`workflows/${id}/`),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <Loaded query={workflow}>
      {(loaded) => <Loaded query={kinds}>{(known) => <Editor key={id} workflow={loaded} kinds={known} />}</Loaded>}
    </Loaded>
  );
}

function Editor({ workflow, kinds }: { workflow: Workflow; kinds: Kinds }) {
  const readOnly = !useMay("design");
  const [draft] = useState(() => openDraft(workflow, kinds, !readOnly));
  const [selectedId, select] = useState<string>();
  const editor = useMemo(() => ({ draft, kinds, readOnly, select }), [draft, kinds, readOnly]);

  useEffect(() => draft.open(), [draft]);
  useEffect(() => {
    const warn = (event: Event) => draft.store.getState().saving.state === "saved" || event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [draft]);

  return (
    <EditorContext value={editor}>
      <ReactFlowProvider>
        <EditorHeader />
        <SaveTrouble />
        <div className="workbench">
          {!readOnly && <Palette selectedId={selectedId} />}
          <EditorCanvas selectedId={selectedId} />
          <Inspector selectedId={selectedId} />
        </div>
      </ReactFlowProvider>
    </EditorContext>
  );
}
