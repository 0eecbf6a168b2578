/** Renaming in expressions is the server's work, since it has the language's own lexer. */
import { exactApi } from "../api/client";
import { sameJson } from "../api/json";
import type { Schemas, WorkflowDocument } from "../api/types";
import type { Draft } from "./draft";
import { editable } from "./openDraft";

type Renames = Omit<Schemas["RenamingRequest"], "document">;

export const renamed = async (document: WorkflowDocument, renames: Renames) =>
  editable(await exactApi.post<WorkflowDocument>("workflows/renaming/", { document, ...renames }));

const underWay = new WeakMap<Draft, Promise<unknown>>();

/** Whatever uses the draft waits for this, since the click that starts it may be what left a renamed field. */
export const renamesSettled = (draft: Draft) => underWay.get(draft);

export function rename(draft: Draft, renames: Renames, burst?: string): Promise<void> {
  const work = apply(draft, renames, burst);
  underWay.set(draft, Promise.allSettled([underWay.get(draft), work]));
  return work;
}

async function apply(draft: Draft, renames: Renames, burst?: string): Promise<void> {
  const sent = draft.store.getState().document;
  const result = await renamed(sent, renames);
  if (sameJson(result.nodes, sent.nodes)) return;
  if (draft.store.getState().document !== sent) return apply(draft, renames, burst); // or the newer edits would be lost
  draft.edit(() => result, burst);
}
