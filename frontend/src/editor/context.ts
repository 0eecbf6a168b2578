import { createContext, use } from "react";
import { useStore } from "zustand";
import type { Kinds } from "../api/queries";
import type { Draft, DraftState } from "./draft";

interface Editor {
  draft: Draft;
  kinds: Kinds;
  readOnly: boolean;
  select: (nodeId: string | undefined) => void;
}

export const EditorContext = createContext<Editor | null>(null);

export function useEditor(): Editor {
  const editor = use(EditorContext);
  if (!editor) throw new Error("This component belongs inside the editor.");
  return editor;
}

/** Redraws only when the selected part changes. */
export const useDraft = <Part>(selector: (state: DraftState) => Part) => useStore(useEditor().draft.store, selector);
