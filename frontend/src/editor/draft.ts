/** The draft being edited, its history and its autosave. No React here. */
import { createStore } from "zustand/vanilla";
import { ApiError } from "../api/client";
import { sameJson } from "../api/json";
import type { Problem, Workflow, WorkflowDocument } from "../api/types";
import type { Edit } from "../graph/edits";
import { FOLLOW_UP, recorded, type History } from "./history";

const QUIET_MS = 500;
const RETRY_MS = 3000;

export type Saving =
  | { state: "saved" | "saving" }
  | { state: "unreachable" | "refused"; message: string }
  | { state: "conflict"; savedBy: string };

export interface Revised {
  revision: number;
  document: WorkflowDocument;
}

/** By node id: its ports' new names, by the old. */
export type PortRenames = Record<string, Record<string, string>>;

export interface Unsaved extends Revised {
  /** Oldest first. The document's expressions have yet to follow these. */
  portRenames?: PortRenames[];
}

export interface DraftState extends Revised {
  problems: Problem[];
  published: Workflow["published"];
  /** As of the last save. */
  hasChanges: boolean;
  saving: Saving;
  history: History;
}

interface DraftStorage {
  get: () => Promise<Workflow>;
  put: (revised: Revised) => Promise<Workflow>;
  followPorts: (document: WorkflowDocument, ports: PortRenames) => Promise<WorkflowDocument>;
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
    hasChanges: workflow.has_changes,
    saving: { state: "saved" },
    history: { past: [], future: [] },
  }));
  let savedDocument: WorkflowDocument | undefined = document;
  let unanswered: WorkflowDocument[] = []; // sent with no reply, so perhaps saved
  let timer: ReturnType<typeof setTimeout> | undefined;
  let underWay: Promise<boolean> | undefined;
  let isClosed = false;
  let isDiscarded = false;
  const owed = new WeakMap<WorkflowDocument, PortRenames[] | undefined>(); // by document, so that undo takes them back

  function unsaved(): Unsaved | undefined {
    const now = store.getState();
    const portRenames = owed.get(now.document);
    return isDiscarded || (now.document === savedDocument && !portRenames)
      ? undefined
      : { revision: now.revision, document: now.document, portRenames };
  }

  function saveIn(delay: number) {
    clearTimeout(timer);
    if (!isClosed) timer = setTimeout(save, delay);
  }

  function accept(saved: WorkflowDocument, reply: Workflow) {
    [savedDocument, unanswered] = [saved, []];
    const known = store.getState().problems;
    const found = sameJson(known, reply.problems) ? known : reply.problems;
    store.setState({
      revision: reply.revision,
      problems: found,
      published: reply.published,
      hasChanges: reply.has_changes,
    });
    storage.keep(unsaved());
  }

  async function send(next: Revised) {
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

  /** The document, once its expressions have followed every renamed port. */
  async function complete(): Promise<WorkflowDocument> {
    const sent = store.getState().document;
    const [first, ...later] = owed.get(sent) ?? [];
    if (!first) return sent;
    const result = await storage.followPorts(sent, first).catch((error: unknown) => {
      // A refusal would recur and hold up every later save. A stale comparison shows as a problem instead.
      if (error instanceof ApiError && error.status === 400) return sent;
      throw error;
    });
    if (store.getState().document === sent && owed.get(sent)?.[0] === first) {
      if (!sameJson(result.nodes, sent.nodes)) edit(() => result, FOLLOW_UP);
      owed.set(store.getState().document, later.length ? later : undefined);
      storage.keep(unsaved());
    }
    return complete();
  }

  async function sendAll(): Promise<boolean> {
    try {
      for (let next = unsaved(); next; next = unsaved())
        await (next.portRenames ? complete() : send({ revision: next.revision, document: next.document }));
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
    if (after === before) return;
    owed.set(after, owed.get(before));
    show(after, recorded(history, before, burst));
  }

  /** Only the server can rewrite expressions, so it is part of saving, and waits with it while the server is away. */
  function followPorts(ports: PortRenames) {
    const { document: now, history } = store.getState();
    owed.set(now, [...(owed.get(now) ?? []), ports]);
    show(now, history);
    void save();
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

  if (recovered) {
    owed.set(recovered.document, recovered.portRenames);
    store.setState({ revision: recovered.revision, document: recovered.document, saving: { state: "saving" } });
  }
  return { id: workflow.id, store, edit, followPorts, complete, undo, redo, save, discard, open };
}

export type Draft = ReturnType<typeof createDraft>;
