import { exactApi } from "../api/client";
import { asText, parseExactJson, sameJson, toJson } from "../api/json";
import type { Kinds } from "../api/queries";
import type { Schemas, Workflow, WorkflowDocument } from "../api/types";
import { withPositions } from "../graph/layout";
import { createDraft, type Draft, type Unsaved } from "./draft";

const plain = <Measures extends object>(measures: Measures) =>
  Object.fromEntries(Object.entries(measures).map(([name, value]) => [name, Number(asText(value))])) as Measures;

/** A document that was read exactly, with ordinary numbers where the canvas has to calculate. */
export const editable = (document: WorkflowDocument): WorkflowDocument => ({
  ...document,
  nodes: document.nodes.map((node) => ({
    ...node,
    ...(node.position && { position: plain(node.position) }),
    ...(node.size && { size: plain(node.size) }),
  })),
});

export async function fetchWorkflow(id: string): Promise<Workflow> {
  const workflow = await exactApi.get<Workflow>(`workflows/${id}/`);
  return { ...workflow, document: editable(workflow.document) };
}

/** Renaming in expressions is the server's work, since it has the language's own lexer. */
export const renamed = async (document: WorkflowDocument, renames: Omit<Schemas["RenamingRequest"], "document">) =>
  editable(await exactApi.post<WorkflowDocument>("workflows/renaming/", { document, ...renames }));

const storageKey = (id: string) => `stepwell.unsaved.${id}`;

/** In the tab's own storage, so that edits outlive a reload, a change of page or an expired session. */
function keepUnsaved(id: string, unsaved: Unsaved | undefined) {
  try {
    if (unsaved) sessionStorage.setItem(storageKey(id), toJson(unsaved));
    else sessionStorage.removeItem(storageKey(id));
  } catch {
    sessionStorage.removeItem(storageKey(id)); // it is full, and an older copy would mislead
  }
}

function recover(workflow: Workflow): Unsaved | undefined {
  const kept = parseExactJson(sessionStorage.getItem(storageKey(workflow.id)) ?? "null") as Unsaved | null;
  if (kept && !sameJson(kept.document, workflow.document)) return kept;
  if (kept?.portRenames) return { ...kept, revision: workflow.revision };
  keepUnsaved(workflow.id, undefined);
  return undefined;
}

export function openDraft(workflow: Workflow, kinds: Kinds, mayDesign: boolean): Draft {
  return createDraft(
    { ...workflow, document: withPositions(workflow.document, kinds) },
    {
      get: () => fetchWorkflow(workflow.id),
      put: (revised) => exactApi.put<Workflow>(`workflows/${workflow.id}/draft/`, revised),
      followPorts: (document, ports) => renamed(document, { ports }),
      keep: (unsaved) => mayDesign && keepUnsaved(workflow.id, unsaved),
    },
    mayDesign ? recover(workflow) : undefined,
  );
}
