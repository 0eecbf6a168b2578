import { expect, test } from "vitest";
import type { RunEvent, WorkflowDocument } from "../api/types";
import { earlierAttempts, stepsOf } from "./history";
import { heldJoins } from "./joins";
import { advance, NO_PROGRESS, rewind, visitsOf, withDeltas, type Progress, type Visit } from "./progress";

type Told = Partial<RunEvent> & { type: string };

const numbered = (after: number, events: Told[]): RunEvent[] =>
  events.map((event, index) => ({ node: null, data: null, seq: after + index + 1, at: after + index + 1, ...event }));
const then = (before: Progress, ...events: Told[]) => advance(before, numbered(before.seq, events));

const of =
  (node: string, visit: number) =>
  (type: string, data: unknown = null) => ({ type, node, visit, data });
const check = of("check", 1);
const status = (value: string) => ({ type: "status", data: { status: value } });
const began = (superstep: number) => ({ type: "superstep_started", superstep });
const BARRIER = { type: "superstep_completed" };
const passes = (node: string, visit: number) => [
  of(node, visit)("executor_invoked"),
  { ...of(node, visit)("executor_completed"), port: "out" },
];
const only = (progress: Progress) => visitsOf(progress)[0] as Visit;

const running = then(NO_PROGRESS, began(1), check("executor_invoked"));
const waiting = then(running, check("request_info"), BARRIER);

test("repeated and early events change nothing", () => {
  const events = [...numbered(0, [check("executor_invoked")]), ...numbered(5, [check("executor_completed")])];
  expect(advance(waiting, events)).toBe(waiting);
});

test("later events leave an earlier progress as it was, and rewinding gives it again", () => {
  const copy = structuredClone(running);
  const later = then(running, check("log"), check("executor_completed"), BARRIER);
  expect(running).toEqual(copy);
  expect(rewind(later, running.seq)).toEqual(copy);
});

test("a wait closes with a failed run and reopens with its retry", () => {
  const failed = then(waiting, status("failed"));
  expect([failed, then(failed, status("queued"))].map((each) => only(each).status)).toEqual(["cancelled", "waiting"]);
});

test("a node that failed after its wait runs again on a retry, with its error kept as an attempt", () => {
  const failed = then(waiting, began(2), check("executor_failed", { message: "No" }), status("failed"));
  expect(earlierAttempts(only(failed))).toEqual([]);
  const retried = only(then(failed, status("queued"), status("running"), began(2)));
  expect([retried.status, earlierAttempts(retried).map(({ message }) => message)]).toEqual(["running", ["No"]]);
});

test("a node that leaves by its error port shows as failed", () => {
  const handled = { ...check("executor_completed"), port: "error", details: { error: { message: "No" } } };
  expect(only(then(running, handled))).toMatchObject({ status: "failed", error: "No" });
});

test("streamed text grows, starts afresh with an attempt, and is not taken after the end", () => {
  const say = (before: Progress, ...texts: string[]) =>
    withDeltas(
      before,
      texts.map((text) => ({ node: "check", visit: 1, text })),
    );
  const writing = say(running, "Hel", "lo");
  expect(only(writing).streamed).toBe("Hello");
  expect(only(say(then(writing, check("executor_retrying")), "Hi")).streamed).toBe("Hi");
  expect(only(say(then(writing, check("executor_completed")), "late")).streamed).toBeUndefined();
});

test("a step that a replay bypasses is listed once", () => {
  const log = (step: string, state: string, note = "") =>
    check("log", { step, state, text: `${step} ${state}${note}` });
  const first = [log("load", "started"), log("load", "finished", ": 3 rows"), check("request_info")];
  const steps = stepsOf(only(then(running, ...first, log("load", "bypassed"), log("save", "started"))));
  expect(steps).toMatchObject([
    { name: "load", status: "succeeded", notes: ["3 rows"] },
    { name: "save", status: "running" },
  ]);
});

function joinsIn(...pairs: string[]) {
  const edges = pairs.map((pair) => {
    const [from = "", to = ""] = pair.split(" ");
    return { from, to };
  });
  return (progress: Progress) => heldJoins(progress, { nodes: [], edges } as WorkflowDocument, new Set(["both"]));
}

const holding = then(running, check("request_info"), ...passes("a", 2), BARRIER);

test("a join does not await what can also reach an inlet that is filled", () => {
  expect(joinsIn("a both", "check b", "b both", "check a")(holding)).toEqual([]);
});

test("a join awaits only the inlets that something can still reach, and holds nothing once it has fired", () => {
  const joins = joinsIn("a both", "check b", "b both", "never both");
  expect(joins(holding)).toEqual([{ node: "both", has: ["a"], awaits: ["b"] }]);
  const answered = then(holding, began(2), { ...check("executor_completed"), port: "out" }, BARRIER);
  expect(joins(answered)).toEqual(joins(holding));
  const fired = then(answered, began(3), ...passes("b", 3), BARRIER, began(4), ...passes("both", 4), BARRIER);
  expect(joins(then(fired, began(5), of("check", 5)("executor_invoked")))).toEqual([]);
});
