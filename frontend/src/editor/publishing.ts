import { api, exactApi } from "../api/client";
import type { Schemas } from "../api/types";
import type { Draft, DraftState } from "./draft";
import { editable } from "./openDraft";
import { renamesSettled } from "./renaming";

export type Comparison = Schemas["Comparison"];

export const differsFromPublished = ({ hasChanges, saving }: DraftState) => hasChanges || saving.state !== "saved";

export async function requireSaved(draft: Draft) {
  await renamesSettled(draft);
  if (!(await draft.save())) throw new Error("Your latest edits are not saved yet, so they cannot be used.");
}

/** By version numbers. Unless given, from the published version to the draft. */
export async function compare(id: string, sides: Record<string, string> = {}): Promise<Comparison> {
  const found = await exactApi.get<Comparison>(`workflows/${id}/comparison/?${new URLSearchParams(sides)}`);
  return { ...found, before: found.before && editable(found.before), after: editable(found.after) };
}

/** What publishing would change. It refuses if the stored draft is no longer the one in this tab. */
export async function unpublished(draft: Draft): Promise<Comparison> {
  await requireSaved(draft);
  const comparison = await compare(draft.id);
  if (comparison.revision > draft.store.getState().revision) {
    draft.store.setState({ saving: { state: "conflict", savedBy: comparison.saved_by.name } });
    throw new Error(`${comparison.saved_by.name} has saved a newer draft than the one in this tab.`);
  }
  return comparison;
}

/** Names the revision that was compared, so that nothing is published unseen. */
export async function publish(draft: Draft, { revision }: Comparison) {
  const published = await api.post<Schemas["Version"]>(`workflows/${draft.id}/publish/`, { revision });
  draft.store.setState((state) => ({ published, hasChanges: state.revision !== published.revision }));
  return published;
}
