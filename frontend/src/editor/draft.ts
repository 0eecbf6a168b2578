/** The draft being edited, its history and its autosave. No React here. */
import { createStore } from "zustand/vanilla";
import { ApiError } from "../api/client";
import { sameJson } from "../api/json";
import type { Problem, Workflow, WorkflowDocument } from "../api/types";
import type { Edit } from "../graph/edits";
import { recorded, type History } from "./history";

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
  history: History;
}

interface DraftStorage {
  get: () => Promise<Workflow>;
  put: (unsaved: Unsaved) => Promise<Workflow>;
  /** Holds edits that the server does not have yet. Undefined once it has them all. */
  keep: (unsaved: Unsaved | undefined) => void;
}

function failure(error: unknown): Saving {
  if (!(error instanceof ApiError)) throw error;
  if (typeof error.body.saved_by === "string") return { state: "conflict", savedBy: error.body.saved_by };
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
    history: { past: [], future: [] },
  }));
  let savedDocument: WorkflowDocument | undefined = document;
  let unanswered: WorkflowDocument[] = []; // sent with no reply, so perhaps saved
  let timer: ReturnType<typeof setTimeout> | undefined;
  let underWay: Promise<boolean> | undefined;
  let isClosed = false;
  let isDiscarded = false;

  function unsaved(): Unsaved | undefined {
    const now = store.getState();
    return isDiscarded || now.document === savedDocument
      ? undefined
      : { revision: now.revision, document: now.document };
  }

  function saveIn(delay: number) {
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(save, delay);
  }

  function accept(saved: WorkflowDocument, reply: Workflow) {
    [savedDocument, unanswered] = [saved, []];
    const known = store.getState().problems;
    const found = sameJson(known, reply.problems) ? known : reply.problems;
    store.setState({ revision: reply.revision, problems: found, published: reply.published });
    storage.keep(unsaved());
  }

  async function send(next: Unsaved) {
    try {
      accept(next.document, await storage.put(next));
    } catch (error) {
      const { state } = failure(error);
      if (state === "unreachable") {
        savedDocument = undefined;
        if (!unanswered.includes(next.document)) unanswered.push(next.document);
      }
      if (state !== "conflict" || !unanswered.length) throw error;
      // The newer draft may be this tab's own, whose reply was lost.
      const stored = await storage.get();
      const own = unanswered.find((sent) => sameJson(sent, stored.document));
      if (!own) throw error;
      accept(own, stored);
    }
  }

  async function sendAll(): Promise<boolean> {
    try {
      for (let next = unsaved(); next; next = unsaved()) await send(next);
    } catch (error) {
      const saving = failure(error);
      store.setState({ saving });
      if (saving.state === "unreachable") saveIn(RETRY_MS);
      return false;
    }
    store.setState({ saving: { state: "saved" } });
    return true;
  }

  /** True once the server has every edit. One request at a time, so that each names the right revision. */
  function save(): Promise<boolean> {
    clearTimeout(timer);
    storage.keep(unsaved());
    if (store.getState().saving.state === "conflict") return Promise.resolve(false);
    underWay ??= sendAll().finally(() => (underWay = undefined));
    return underWay;
  }

  function show(next: WorkflowDocument, history: History) {
    const { saving } = store.getState();
    store.setState({ document: next, history, saving: saving.state === "saved" ? { state: "saving" } : saving });
    saveIn(QUIET_MS);
  }

  /** For `burst`, see `recorded`. */
  function edit(change: Edit, burst?: string) {
    const { document: before, history } = store.getState();
    const after = change(before);
    if (after !== before) show(after, recorded(history, before, burst));
  }

  function undo() {
    const {
      document: now,
      history: { past, future },
    } = store.getState();
    if (past.length) show(past.at(-1)!, { past: past.slice(0, -1), future: [...future, now] });
  }

  function redo() {
    const {
      document: now,
      history: { past, future },
    } = store.getState();
    if (future.length) show(future.at(-1)!, { past: [...past, now], future: future.slice(0, -1) });
  }

  /** Gives up the edits that are not saved. */
  function discard() {
    isDiscarded = true;
    storage.keep(undefined);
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
  return { id: workflow.id, store, edit, undo, redo, save, discard, open };
}

export type Draft = ReturnType<typeof createDraft>;
