import { api } from "../api/client";
import { parseJson, sameJson, toJson } from "../api/json";
import type { Kinds } from "../api/queries";
import type { Workflow } from "../api/types";
import { withPositions } from "../graph/layout";
import { createDraft, type Draft, type Unsaved } from "./draft";

const storageKey = (id: string) => `stepwell.unsaved.${id}`;

/** In the tab's own storage, so that edits outlive a reload, a change of page or an expired session. */
export function keepUnsaved(id: string, unsaved: Unsaved | undefined) {
  try {
    if (unsaved) sessionStorage.setItem(storageKey(id), toJson(unsaved));
    else sessionStorage.removeItem(storageKey(id));
  } catch {
    sessionStorage.removeItem(storageKey(id)); // it is full, and an older copy would mislead
  }
}

function recover(workflow: Workflow): Unsaved | undefined {
  const kept = parseJson(sessionStorage.getItem(storageKey(workflow.id)) ?? "null") as Unsaved | null;
  if (kept && !sameJson(kept.document, workflow.document)) return kept;
  keepUnsaved(workflow.id, undefined);
  return undefined;
}

export function openDraft(workflow: Workflow, kinds: Kinds, mayDesign: boolean): Draft {
  return createDraft(
    { ...workflow, document: withPositions(workflow.document, kinds) },
    {
      put: (unsaved) => api.put<Workflow>(`workflows/${workflow.id}/draft/`, unsaved),
      keep: (unsaved) => keepUnsaved(workflow.id, unsaved),
    },
    mayDesign ? recover(workflow) : undefined,
  );
}
