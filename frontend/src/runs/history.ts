/** What a visit's events say about its attempts, its tokens and the steps of a Python workflow. */
import type { RunEvent, RunStatus } from "../api/types";
import { detail, type Visit } from "./progress";

interface FailedAttempt {
  seq: number;
  message: string;
  /** Seconds until the next, if that was automatic. */
  delay?: number;
}

/** The attempts before the visit's last. */
export function earlierAttempts({ history, error, output }: Visit): FailedAttempt[] {
  const attempts: FailedAttempt[] = [];
  let previous = "";
  for (const event of history) {
    const { seq, type } = event;
    const message = String(detail(event, "message"));
    if (type === "executor_retrying") attempts.push({ seq, message, delay: Number(detail(event, "delay")) });
    if (type === "executor_failed") attempts.push({ seq, message });
    if (type === "executor_invoked" && previous !== "executor_failed")
      attempts.push({ seq, message: "It was interrupted, and began again." });
    previous = type;
  }
  return error !== undefined && !output ? attempts.slice(0, -1) : attempts;
}

interface Usage {
  model: string;
  calls: number;
  input: number;
  output: number;
}

export function usageOf(history: RunEvent[]): Usage[] {
  const byModel = new Map<string, Usage>();
  for (const event of history.filter(({ type }) => type === "usage")) {
    const model = String(detail(event, "model"));
    const usage = byModel.get(model) ?? { model, calls: 0, input: 0, output: 0 };
    usage.calls += 1;
    usage.input += Number(detail(event, "input_tokens"));
    usage.output += Number(detail(event, "output_tokens"));
    byModel.set(model, usage);
  }
  return [...byModel.values()];
}

export interface Step {
  seq: number;
  name: string;
  status: RunStatus;
  from: number;
  to?: number;
  /** Its result or its errors, as the log gave them. */
  notes: string[];
}

const STEP_ENDINGS: Record<string, RunStatus> = { finished: "succeeded", failed: "failed" };

export const isOfStep = (event: RunEvent) => event.type === "log" && typeof detail(event, "step") === "string";

/** A step that a replay bypasses is already listed from when it ran. */
export function stepsOf({ history, status }: Visit): Step[] {
  const steps: Step[] = [];
  const unfinished = new Map<string, Step[]>();
  for (const event of history) {
    if (event.type === "executor_invoked" || event.type === "request_info") unfinished.clear();
    if (!isOfStep(event)) continue;
    const [name, state] = [String(detail(event, "step")), String(detail(event, "state"))];
    const namesakes = unfinished.get(name) ?? [];
    unfinished.set(name, namesakes);
    if (state === "started") {
      const step: Step = { seq: event.seq, name, status: "cancelled", from: event.at, notes: [] };
      steps.push(step);
      namesakes.push(step);
    } else if (namesakes[0] && state !== "bypassed") {
      const note = String(detail(event, "text")).slice(`${name} ${state}: `.length);
      if (note) namesakes[0].notes.push(note);
      const ending = STEP_ENDINGS[state];
      if (ending) Object.assign(namesakes.shift() ?? {}, { status: ending, to: event.at });
    }
  }
  if (status === "running") for (const step of [...unfinished.values()].flat()) step.status = status;
  return steps;
}
