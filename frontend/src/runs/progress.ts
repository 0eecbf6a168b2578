/** A run's events, folded into its visits and supersteps. */
import { isObject } from "../api/json";
import type { RunEvent, RunStatus } from "../api/types";

export interface Visit {
  key: string;
  node: string;
  status: RunStatus;
  input: RunEvent;
  output?: RunEvent;
  /** The last of its waits. */
  wait?: RunEvent;
  error?: string;
  endedAt?: number;
  /** All its events after the first: logs, waits, failed attempts and so on. */
  history: RunEvent[];
  /** What its model has written while this page was open. */
  streamed?: string;
}

/** The part of a visit that lies in one superstep. A wait ends one, and its answer begins another. */
export interface Stint {
  key: string;
  node: string;
  status: RunStatus;
  from: number;
  to?: number;
  /** When the visit had begun to wait, if this goes on after a wait. */
  waitedSince?: number;
}

/** One that is repeated, after a failure or a crash, is listed again with the same number. */
export interface Superstep {
  number: number;
  from: number;
  to?: number;
  lastSeq: number;
  stints: Map<string, Stint>;
}

export interface Progress {
  seq: number;
  status?: RunStatus;
  /** In the order in which they began. */
  visits: ReadonlyMap<string, Visit>;
  supersteps: readonly Superstep[];
  events: readonly RunEvent[];
}

export interface Delta {
  node: string;
  visit: number;
  text: string;
}

export const NO_PROGRESS: Progress = { seq: 0, visits: new Map(), supersteps: [], events: [] };

const MOST_STREAMED = 50_000;

export const detail = (event: RunEvent | undefined, key: string) =>
  isObject(event?.data) ? event.data[key] : undefined;

export const visitKey = ({ node, visit }: Pick<RunEvent, "node" | "visit">) => `${node} ${visit}`;
export const isOpen = (status: RunStatus | undefined) => status === "running" || status === "waiting";
export const hasStopped = (status: RunStatus | undefined) => status === "failed" || status === "cancelled";

function changeToVisit(event: RunEvent): Partial<Visit> {
  switch (event.type) {
    case "executor_completed": {
      const handled = event.port === "error" && event.details?.error;
      const error = isObject(handled) ? String(handled.message) : undefined;
      return { status: error ? "failed" : "succeeded", output: event, endedAt: event.at, error, streamed: undefined };
    }
    case "executor_failed":
      return { status: "failed", error: String(detail(event, "message")), endedAt: event.at };
    case "request_info":
      return { status: "waiting", wait: event };
    case "executor_invoked":
    case "executor_retrying":
      return { status: "running", error: undefined, endedAt: undefined, streamed: undefined };
    default:
      return { status: "running" };
  }
}

/** Applies one batch. It copies a visit or a superstep once, however many of the events change it. */
class Fold {
  status: RunStatus | undefined;
  readonly visits: Map<string, Visit>;
  readonly supersteps: Superstep[];
  private readonly copied = new Set<string>();

  constructor(before: Progress) {
    this.status = before.status;
    this.visits = new Map(before.visits);
    const last = before.supersteps.at(-1);
    this.supersteps = last ? before.supersteps.with(-1, { ...last, stints: new Map(last.stints) }) : [];
  }

  private get current() {
    const last = this.supersteps.at(-1);
    return last?.to === undefined ? last : undefined;
  }

  take(event: RunEvent) {
    if (event.type === "superstep_started") this.beginSuperstep(event);
    if (this.current) this.current.lastSeq = event.seq;
    if (event.type === "status") this.status = detail(event, "status") as RunStatus;
    if (event.node !== null && event.visit !== undefined) this.changeVisit(event, event.node);
    if (event.type === "superstep_completed") this.endSuperstep(event, "waiting");
    if (event.type === "status" && hasStopped(this.status)) this.endSuperstep(event, "cancelled");
  }

  private beginSuperstep(event: RunEvent) {
    this.endSuperstep(event, "cancelled");
    const [before, number] = [this.supersteps.at(-1), event.superstep ?? 0];
    this.supersteps.push({ number, from: event.at, lastSeq: event.seq, stints: new Map() });
    if (before?.number !== number) return;
    // A retry takes up what failed; a node that failed after a wait does so without a new invocation.
    for (const { key } of before.stints.values()) {
      const visit = this.own(key);
      if (visit?.status === "failed" && !visit.output)
        Object.assign(visit, { status: "running", error: undefined, endedAt: undefined });
    }
  }

  private endSuperstep(event: RunEvent, unfinished: RunStatus) {
    const { current } = this;
    if (!current) return;
    current.to = event.at;
    for (const stint of current.stints.values()) {
      if (stint.to !== undefined) continue;
      current.stints.set(stint.key, { ...stint, status: unfinished, to: event.at });
      // A node with several waits open goes back to them without an event.
      const visit = this.own(stint.key);
      if (visit && unfinished === "waiting") visit.status = unfinished;
    }
  }

  private own(key: string) {
    const visit = this.visits.get(key);
    if (visit && !this.copied.has(key)) this.visits.set(key, { ...visit, history: [...visit.history] });
    this.copied.add(key);
    return this.visits.get(key);
  }

  private changeVisit(event: RunEvent, node: string) {
    const key = visitKey(event);
    const visit = this.own(key);
    const waitedSince = visit?.status === "waiting" ? visit.wait?.at : undefined;
    const change = changeToVisit(event);
    if (visit) Object.assign(visit, change).history.push(event);
    else if (event.type === "executor_invoked")
      this.visits.set(key, { key, node, status: "running", input: event, history: [] });
    else return;
    const { current } = this;
    if (!current) return;
    const from = event.type === "executor_invoked" ? event.at : current.from;
    const status = change.status ?? "running";
    const stint = current.stints.get(key) ?? { key, node, from, waitedSince };
    current.stints.set(key, { ...stint, status, to: status === "running" ? undefined : event.at });
  }
}

/** Takes only the next event in sequence each time, so the socket and polling may overlap. */
export function advance(before: Progress, events: readonly RunEvent[]): Progress {
  const taken: RunEvent[] = [];
  for (const event of events) if (event.seq === before.seq + taken.length + 1) taken.push(event);
  if (!taken.length) return before;
  const fold = new Fold(before);
  for (const event of taken) fold.take(event);
  const { status, visits, supersteps } = fold;
  return { seq: before.seq + taken.length, status, visits, supersteps, events: before.events.concat(taken) };
}

/** Deltas are not numbered, so one that comes after its visit has ended is dropped. */
export function withDeltas(before: Progress, deltas: readonly Delta[]): Progress {
  if (!deltas.length) return before;
  const visits = new Map(before.visits);
  for (const delta of deltas) {
    const visit = visits.get(visitKey(delta));
    if (!visit || !isOpen(visit.status)) continue;
    const streamed = ((visit.streamed ?? "") + delta.text).slice(-MOST_STREAMED);
    visits.set(visit.key, { ...visit, streamed });
  }
  return { ...before, visits };
}

/** The run as it was when the event `seq` was its last. */
export const rewind = (progress: Progress, seq: number) => advance(NO_PROGRESS, progress.events.slice(0, seq));

/** A run that has stopped leaves nothing running or waiting, though a retry may take those up again. */
export function visitsOf({ visits, status }: Progress): Visit[] {
  return [...visits.values()].map((visit) =>
    hasStopped(status) && isOpen(visit.status) ? { ...visit, status: "cancelled" } : visit,
  );
}
