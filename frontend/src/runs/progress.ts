/** What a run's events add up to. */
import { isObject } from "../api/json";
import type { RunEvent, RunStatus, WorkflowDocument } from "../api/types";
import type { Marks, NodeMark } from "../canvas/flow";
import { edgeId, portOf } from "../graph/nodes";

export interface Visit {
  key: string;
  node: string;
  status: RunStatus;
  input: RunEvent;
  output?: RunEvent;
  wait?: RunEvent;
  error?: string;
  endedAt?: number;
}

export interface Progress {
  seq: number;
  status?: RunStatus;
  /** In the order in which they began. */
  visits: ReadonlyMap<string, Visit>;
}

export const NO_PROGRESS: Progress = { seq: 0, visits: new Map() };

export const detail = (event: RunEvent | undefined, key: string) =>
  isObject(event?.data) ? event.data[key] : undefined;

function changeToVisit(event: RunEvent): Partial<Visit> | undefined {
  switch (event.type) {
    case "executor_completed":
      return { status: "succeeded", output: event, endedAt: event.at, error: undefined };
    case "executor_failed":
      return { status: "failed", error: String(detail(event, "message")), endedAt: event.at };
    case "request_info":
      return { status: "waiting", wait: event };
  }
}

/** Takes only the next event in sequence each time, so the socket and polling may overlap. */
export function advance(before: Progress, events: RunEvent[]): Progress {
  let { seq, status } = before;
  const visits = new Map(before.visits);
  for (const event of events) {
    if (event.seq !== seq + 1) continue;
    seq = event.seq;
    if (event.type === "status") status = detail(event, "status") as RunStatus;
    if (event.node === null) continue;
    const key = `${event.node} ${event.visit}`;
    const [visit, change] = [visits.get(key), changeToVisit(event)];
    if (event.type === "executor_invoked") visits.set(key, { key, node: event.node, status: "running", input: event });
    else if (visit && change) visits.set(key, { ...visit, ...change });
  }
  return seq === before.seq ? before : { seq, status, visits };
}

const isOpen = (status: RunStatus | undefined) => status === "running" || status === "waiting";

/** A run that has stopped leaves nothing running or waiting, though a retry may take those up again. */
export function visitsOf({ visits, status }: Progress): Visit[] {
  const hasStopped = status === "failed" || status === "cancelled";
  return [...visits.values()].map((visit) =>
    hasStopped && isOpen(visit.status) ? { ...visit, status: "cancelled" } : visit,
  );
}

export function runMarks(visits: Visit[], document: WorkflowDocument): Marks {
  const nodes = new Map<string, NodeMark>();
  const usedPorts = new Set<string>();
  for (const { node, status, output } of visits) {
    const earlier = nodes.get(node);
    const staysInView = status === "succeeded" && (isOpen(earlier?.status) || earlier?.status === "failed");
    nodes.set(node, { status: staysInView ? earlier?.status : status, visits: (earlier?.visits ?? 0) + 1 });
    if (output?.port !== undefined) usedPorts.add(`${node} ${output.port}`);
  }
  const taken = (document.edges ?? []).filter((edge) => usedPorts.has(`${edge.from} ${portOf(edge)}`));
  return { nodes, edges: new Map(taken.map((edge) => [edgeId(edge), "taken"])) };
}
