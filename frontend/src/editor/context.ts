import { createContext, use } from "react";
import { useStore, type StoreApi } from "zustand";
import type { Kinds } from "../api/queries";
import type { Marks } from "../canvas/flow";
import type { Destination } from "../graph/placing";
import type { Draft, DraftState } from "./draft";

export type Opened =
  | { dialog: "run" | "publish" | "history" | "shortcuts" | "find" }
  | { dialog: "add"; to: Destination }
  | { dialog: "port"; node: string };

/** What is on show. None of it is saved. */
export interface View {
  /** Ids of nodes and edges. */
  selection: ReadonlySet<string>;
  opened?: Opened;
  /** The edge that a dragged node is over. */
  dropEdge?: string;
  panel: "settings" | "test";
  test?: { runId: string; marks?: Marks };
  /** Of the latest run started here. */
  lastInput?: unknown;
}

export interface Editor {
  draft: Draft;
  view: StoreApi<View>;
  kinds: Kinds;
  readOnly: boolean;
}

export const EditorContext = createContext<Editor | null>(null);

export function useEditor(): Editor {
  const editor = use(EditorContext);
  if (!editor) throw new Error("This component belongs inside the editor.");
  return editor;
}

/** Each redraws only when the selected part changes. */
export const useDraft = <Part>(selector: (state: DraftState) => Part) => useStore(useEditor().draft.store, selector);
export const useView = <Part>(selector: (state: View) => Part) => useStore(useEditor().view, selector);

export function useSelectedNode() {
  const selection = useView((view) => view.selection);
  return useDraft(({ document }) => {
    const selected = document.nodes.filter(({ id }) => selection.has(id));
    return selected.length === 1 ? selected[0] : undefined;
  });
}
