/** The draft being edited, and its autosave. No React here. */
import { createStore } from "zustand/vanilla";
import { ApiError } from "../api/client";
import type { Problem, Workflow, WorkflowDocument } from "../api/types";
import type { Edit } from "../graph/edits";

const QUIET_MS = 500;
const RETRY_MS = 3000;

export type Saving =
  | { state: "saved" | "saving" }
  | { state: "unreachable" | "refused"; message: string }
  | { state: "conflict"; savedBy: string };

export interface Unsaved {
  revision: number;
  document: WorkflowDocument;
}

export interface DraftState extends Unsaved {
  problems: Problem[];
  published: Workflow["published"];
  saving: Saving;
}

export interface DraftStorage {
  put: (unsaved: Unsaved) => Promise<Workflow>;
  /** Holds edits that the server does not have yet. Undefined once it has them all. */
  keep: (unsaved: Unsaved | undefined) => void;
}

function failure(error: unknown): Saving {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 409) return { state: "conflict", savedBy: String(error.body.saved_by ?? "Someone") };
  return { state: error.isTemporary ? "unreachable" : "refused", message: error.message };
}

export function createDraft(workflow: Workflow, storage: DraftStorage, recovered?: Unsaved) {
  const { document, revision, problems, published } = workflow;
  const store = createStore<DraftState>(() => ({
    document,
    revision,
    problems,
    published,
    saving: { state: "saved" },
  }));
  let savedDocument = document;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let underWay: Promise<boolean> | undefined;
  let isClosed = false;

  function unsaved(): Unsaved | undefined {
    const now = store.getState();
    return now.document === savedDocument ? undefined : { revision: now.revision, document: now.document };
  }

  function saveIn(delay: number) {
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(save, delay);
  }

  async function sendAll(): Promise<boolean> {
    for (let next = unsaved(); next; next = unsaved()) {
      try {
        const reply = await storage.put(next);
        savedDocument = next.document;
        store.setState({ revision: reply.revision, problems: reply.problems, published: reply.published });
        storage.keep(unsaved());
      } catch (error) {
        const saving = failure(error);
        store.setState({ saving });
        if (saving.state === "unreachable") saveIn(RETRY_MS);
        return false;
      }
    }
    store.setState({ saving: { state: "saved" } });
    return true;
  }

  /** True once the server has every edit. One request at a time, so that each names the right revision. */
  function save(): Promise<boolean> {
    clearTimeout(timer);
    if (store.getState().saving.state === "conflict") return Promise.resolve(false);
    underWay ??= sendAll().finally(() => (underWay = undefined));
    return underWay;
  }

  function edit(change: Edit) {
    const before = store.getState();
    const after = change(before.document);
    if (after === before.document) return;
    store.setState({ document: after, saving: before.saving.state === "saved" ? { state: "saving" } : before.saving });
    storage.keep(unsaved());
    saveIn(QUIET_MS);
  }

  /** Starts autosaving. The returned function saves one last time and stops. */
  function open() {
    isClosed = false;
    if (unsaved()) saveIn(0);
    return () => {
      isClosed = true;
      void save();
    };
  }

  if (recovered) store.setState({ ...recovered, saving: { state: "saving" } });
  return { id: workflow.id, store, edit, save, open };
}

export type Draft = ReturnType<typeof createDraft>;
