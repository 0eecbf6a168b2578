import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../api/client";
import type { Workflow, WorkflowDocument, WorkflowNode } from "../api/types";
import { renameWorkflow } from "../graph/edits";
import { createDraft, type PortRenames, type Revised } from "./draft";

const workflow = {
  id: "w",
  revision: 1,
  document: { nodes: [] },
  problems: [],
  published: null,
  has_changes: true,
} as unknown as Workflow;

function setUp() {
  const put = vi.fn(async ({ revision }: Revised) => ({ ...workflow, revision: revision + 1 }));
  const keep = vi.fn();
  const get = vi.fn(async () => workflow);
  const followPorts = vi.fn(async (document: WorkflowDocument, ports: PortRenames) => ({
    ...document,
    nodes: [...document.nodes, { id: Object.keys(ports)[0] } as WorkflowNode],
  }));
  return { get, put, keep, followPorts, draft: createDraft(workflow, { get, put, keep, followPorts }) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("an edit made during a save follows it, on the new revision", async () => {
  const { draft, put } = setUp();
  draft.edit(renameWorkflow("one"));
  const saved = draft.save();
  draft.edit(renameWorkflow("two"));
  expect(await saved).toBe(true);
  expect(put.mock.calls.map(([sent]) => [sent.revision, sent.document.name])).toEqual([
    [1, "one"],
    [2, "two"],
  ]);
});

test("edits are saved when the server returns", async () => {
  const { draft, put, keep } = setUp();
  put.mockRejectedValueOnce(new ApiError(0, {}));
  draft.edit(renameWorkflow("mine"));
  await vi.advanceTimersByTimeAsync(1000);
  expect(draft.store.getState().saving.state).toBe("unreachable");
  await vi.runAllTimersAsync();
  expect(draft.store.getState()).toMatchObject({ revision: 2, saving: { state: "saved" } });
  expect(keep).toHaveBeenLastCalledWith(undefined);
});

test("after a conflict, edits are kept and nothing more is sent", async () => {
  const { draft, put, keep } = setUp();
  put.mockRejectedValue(new ApiError(409, { saved_by: "admin" }));
  draft.edit(renameWorkflow("one"));
  await vi.runAllTimersAsync();
  draft.edit(renameWorkflow("two"));
  await vi.runAllTimersAsync();
  expect(put).toHaveBeenCalledOnce();
  expect(keep).toHaveBeenLastCalledWith({ revision: 1, document: { nodes: [], name: "two" } });
});

test("a save whose reply was lost is not taken for a colleague's", async () => {
  const { draft, get, put } = setUp();
  put.mockRejectedValueOnce(new ApiError(0, {})).mockRejectedValueOnce(new ApiError(409, { saved_by: "designer" }));
  get.mockResolvedValue({ ...workflow, revision: 2, document: { nodes: [], name: "one" } });
  draft.edit(renameWorkflow("one"));
  await draft.save();
  draft.edit(renameWorkflow("two"));
  expect(await draft.save()).toBe(true);
  expect(put).toHaveBeenLastCalledWith({ revision: 2, document: { nodes: [], name: "two" } });
});

test("a burst of typing is one step to undo, and a pause begins another", () => {
  const { draft } = setUp();
  const name = () => draft.store.getState().document.name;
  for (const typed of ["a", "ab"]) draft.edit(renameWorkflow(typed), "name");
  vi.advanceTimersByTime(2000);
  draft.edit(renameWorkflow("abc"), "name");
  const seen = [draft.undo, draft.undo, draft.undo, draft.redo, draft.redo].map((step) => (step(), name()));
  expect(seen).toEqual(["ab", undefined, undefined, "ab", "abc"]);
});

test("expressions follow ports that were renamed while the server was away, in order", async () => {
  const { draft, followPorts, put } = setUp();
  followPorts.mockRejectedValueOnce(new ApiError(0, {}));
  draft.followPorts({ first: { a: "b" } });
  expect(draft.store.getState().saving.state).toBe("saving");
  await vi.advanceTimersByTimeAsync(100);
  expect(draft.store.getState().saving.state).toBe("unreachable");
  draft.edit(renameWorkflow("later"));
  draft.followPorts({ second: { b: "c" } });
  await vi.runAllTimersAsync();
  expect(put.mock.calls).toEqual([
    [{ revision: 1, document: { name: "later", nodes: [{ id: "first" }, { id: "second" }] } }],
  ]);
});

test("a rename that is undone before the server returns changes no expression", async () => {
  const { draft, followPorts } = setUp();
  followPorts.mockRejectedValueOnce(new ApiError(0, {}));
  draft.edit(renameWorkflow("with a renamed port"));
  draft.followPorts({ check: { a: "b" } });
  await vi.advanceTimersByTimeAsync(100);
  draft.undo();
  await vi.runAllTimersAsync();
  expect(draft.store.getState()).toMatchObject({ document: { nodes: [] }, saving: { state: "saved" } });
});

test("a rename that the server refuses does not keep the draft from being saved", async () => {
  const { draft, followPorts, put } = setUp();
  followPorts.mockRejectedValue(new ApiError(400, {}));
  draft.edit(renameWorkflow("mine"));
  draft.followPorts({ check: { a: "b" } });
  expect(await draft.save()).toBe(true);
  expect(put).toHaveBeenLastCalledWith({ revision: 1, document: { nodes: [], name: "mine" } });
});
