import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../api/client";
import type { Workflow } from "../api/types";
import { renameWorkflow } from "../graph/edits";
import { createDraft, type Unsaved } from "./draft";

const workflow = {
  id: "w",
  revision: 1,
  document: { nodes: [] },
  problems: [],
  published: null,
} as unknown as Workflow;

function setUp() {
  const put = vi.fn(async ({ revision }: Unsaved) => ({ ...workflow, revision: revision + 1 }));
  const keep = vi.fn();
  return { put, keep, draft: createDraft(workflow, { put, keep }) };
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
