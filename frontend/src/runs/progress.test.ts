import { expect, test } from "vitest";
import type { RunEvent } from "../api/types";
import { advance, NO_PROGRESS, visitsOf } from "./progress";

const event = (seq: number, type: string, more: Partial<RunEvent> = {}): RunEvent => ({
  seq,
  type,
  node: "check",
  visit: 1,
  data: null,
  at: seq,
  ...more,
});
const waiting = advance(NO_PROGRESS, [event(1, "executor_invoked"), event(2, "request_info")]);

test("repeated and early events change nothing", () => {
  expect(advance(waiting, [event(1, "executor_invoked"), event(4, "executor_completed")])).toBe(waiting);
});

test("a wait closes with a failed run and reopens with its retry", () => {
  const failed = advance(waiting, [event(3, "status", { node: null, data: { status: "failed" } })]);
  const retried = advance(failed, [event(4, "status", { node: null, data: { status: "queued" } })]);
  expect([failed, retried].map((progress) => visitsOf(progress)[0]?.status)).toEqual(["cancelled", "waiting"]);
});
