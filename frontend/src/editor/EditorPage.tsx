import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import { useParams } from "wouter";
import { createStore } from "zustand/vanilla";
import { useKinds, useMay, type Kinds } from "../api/queries";
import type { Workflow } from "../api/types";
import { Button, Loaded, Notice, toastError } from "../ui";
import { setArchived } from "../workflows/actions";
import { EditorContext, useEditor, type View } from "./context";
import { Dialogs } from "./Dialogs";
import { EditorCanvas } from "./EditorCanvas";
import { EditorHeader } from "./EditorHeader";
import { Code } from "./form/Code";
import { Inspector } from "./Inspector";
import { fetchWorkflow, openDraft } from "./openDraft";
import { Palette } from "./Palette";
import { SaveTrouble } from "./SaveState";
import { useShortcuts } from "./shortcuts";

export default function EditorPage() {
  const { id } = useParams<{ id: string }>();
  const kinds = useKinds();
  // Read once for each opening: from then on the draft store has the newest copy.
  const workflow = useQuery({
    queryKey: ["draft", id],
    queryFn: () => fetchWorkflow(id),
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
  const isArchived = Boolean(workflow.archived_at);
  const mayDesign = useMay("design");
  const readOnly = !mayDesign || isArchived;
  const [draft] = useState(() => openDraft(workflow, kinds, !readOnly));
  const [view] = useState(() => createStore<View>(() => ({ selection: new Set(), panel: "settings" })));
  const editor = useMemo(() => ({ draft, view, kinds, readOnly }), [draft, view, kinds, readOnly]);

  useEffect(() => draft.open(), [draft]);
  useEffect(() => {
    const listening = new AbortController();
    const warn = (event: Event) => draft.store.getState().saving.state === "saved" || event.preventDefault();
    window.addEventListener("beforeunload", warn, listening);
    window.addEventListener("pagehide", () => void draft.save(), listening);
    const prefetch = setTimeout(Code.preload, 500);
    return () => {
      listening.abort();
      clearTimeout(prefetch);
    };
  }, [draft]);

  return (
    <EditorContext value={editor}>
      <ReactFlowProvider>
        <EditorHeader isArchived={isArchived} />
        {isArchived && mayDesign && (
          <div className="save-trouble">
            <Notice
              actions={<Button onClick={() => setArchived(draft.id, false).catch(toastError)}>Bring back</Button>}
            >
              This workflow is archived: it starts no runs and cannot be edited.
            </Notice>
          </div>
        )}
        {!readOnly && <SaveTrouble />}
        <Workbench />
        <Dialogs />
      </ReactFlowProvider>
    </EditorContext>
  );
}

function Workbench() {
  const { readOnly } = useEditor();
  useShortcuts();
  return (
    <div className="workbench">
      {!readOnly && <Palette />}
      <EditorCanvas />
      <Inspector />
    </div>
  );
}
