import { api } from "../api/client";
import type { Run, Schemas } from "../api/types";
import type { Draft, DraftState } from "./draft";

export const differsFromPublished = ({ published, revision, saving }: DraftState) =>
  published?.revision !== revision || saving.state !== "saved";

async function requireSaved(draft: Draft) {
  if (!(await draft.save())) throw new Error("Your latest edits are not saved yet, so they cannot be used.");
}

/** Names the revision on screen, so that a colleague's later edits are never published unseen. */
export async function publish(draft: Draft) {
  await requireSaved(draft);
  const published = await api.post<Schemas["Version"]>(`workflows/${draft.id}/publish/`, {
    revision: draft.store.getState().revision,
  });
  draft.store.setState({ published });
  return published;
}

export async function startRun(draft: Draft, input: unknown, test: boolean) {
  await requireSaved(draft);
  if (!test && differsFromPublished(draft.store.getState())) await publish(draft);
  return api.post<Run>(`workflows/${draft.id}/runs/`, { input, test });
}
