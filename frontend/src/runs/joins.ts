/** What each join holds, worked out from events, since holding a message makes none of its own. */
import type { WorkflowDocument } from "../api/types";
import { portOf } from "../graph/nodes";
import { isOpen, type Progress } from "./progress";

export interface HeldJoin {
  node: string;
  has: string[];
  awaits: string[];
}

export function heldJoins(progress: Progress, document: WorkflowDocument, joinIds: ReadonlySet<string>): HeldJoin[] {
  if (!joinIds.size) return [];
  const held = new Map([...joinIds].map((id) => [id, new Map<string, number>()]));
  const targets = new Map<string, string[]>();
  const sources = new Map<string, Set<string>>();
  for (const edge of document.edges ?? []) {
    const outlet = `${edge.from} ${portOf(edge)}`;
    targets.set(outlet, [...(targets.get(outlet) ?? []), edge.to]);
    sources.set(edge.to, (sources.get(edge.to) ?? new Set<string>()).add(edge.from));
  }

  let sent: { from: string; to: string }[] = [];
  let delivered: typeof sent = [];
  const fired = new Set<number | undefined>();
  for (const { type, node, port, visit } of progress.events) {
    if (type === "executor_completed" && node !== null) {
      for (const to of targets.get(`${node} ${port}`) ?? []) sent.push({ from: node, to });
    } else if (type === "superstep_completed") {
      for (const { from, to } of sent) held.get(to)?.set(from, (held.get(to)?.get(from) ?? 0) + 1);
      [delivered, sent] = [sent, []];
    } else if (type === "executor_invoked" && node !== null && !fired.has(visit)) {
      fired.add(visit);
      const inlets = held.get(node);
      for (const [from, count] of inlets ?? []) inlets?.set(from, Math.max(count - 1, 0));
    }
  }

  const holding = [...held]
    .map(([node, inlets]) => ({ node, has: [...inlets].filter(([, count]) => count).map(([from]) => from) }))
    .filter(({ has }) => has.length);
  const onTheWay = [...sent, ...(progress.supersteps.at(-1)?.to === undefined ? [] : delivered)];
  const active = [
    ...[...progress.visits.values()].filter(({ status }) => isOpen(status)).map(({ node }) => node),
    ...onTheWay.map(({ to }) => to),
    ...holding.map(({ node }) => node),
  ];

  /** The nodes from which a message can reach one of these inlets without passing through the join. */
  function leadingTo(inlets: string[], join: string) {
    const upstream = new Set(inlets);
    for (const id of upstream) if (id !== join) for (const source of sources.get(id) ?? []) upstream.add(source);
    upstream.delete(join);
    return upstream;
  }
  return holding
    .map(({ node, has }) => {
      const toFilled = leadingTo(has, node);
      const isAwaited = (inlet: string) => {
        const upstream = leadingTo([inlet], node);
        const isArriving = sent.some(({ from, to }) => from === inlet && to === node);
        return isArriving || active.some((id) => upstream.has(id) && !toFilled.has(id));
      };
      return { node, has, awaits: [...(sources.get(node) ?? [])].filter((id) => !has.includes(id) && isAwaited(id)) };
    })
    .filter(({ awaits }) => awaits.length);
}
