import { Merge } from "lucide-react";
import type { Schemas } from "../api/types";
import { Notice, StatusIcon } from "../ui";
import { namesOf, titleIn, type Titles } from "./describe";
import type { HeldJoin } from "./joins";
import { detail, type Visit } from "./progress";
import { Streamed } from "./VisitHistory";
import { WaitNotice } from "./WaitNotice";

const MOST_SHOWN = 10;

interface PendingProps {
  runId: string;
  visits: Visit[];
  joins: HeldJoin[];
  titles: Titles;
  /** Events do not tell which of a visit's several waits have been answered. */
  openWaits?: Schemas["OpenWait"][];
  onSelect: (nodeId: string, visitKey?: string) => void;
}

/** Everything that these visits and joins are waiting for. */
export function Pending({ runId, visits, joins, titles, openWaits = [], onSelect }: PendingProps) {
  const dueTimes = new Map<unknown, string | null>(openWaits.map(({ id, due_at }) => [id, due_at]));
  const waits = visits
    .filter(({ status }) => status === "waiting")
    .flatMap((visit) => {
      const open = visit.history.filter((event) => dueTimes.has(detail(event, "wait")));
      return (open.length || !visit.wait ? open : [visit.wait]).map((wait) => ({ visit, wait }));
    });
  return (
    <>
      {waits.slice(0, MOST_SHOWN).map(({ visit, wait }) => (
        <WaitNotice
          key={wait.seq}
          runId={runId}
          wait={wait}
          title={titleIn(titles, visit.node)}
          dueAt={dueTimes.get(detail(wait, "wait"))}
          onOpen={() => onSelect(visit.node, visit.key)}
        />
      ))}
      {waits.length > MOST_SHOWN && <p className="muted">And {waits.length - MOST_SHOWN} more waits.</p>}
      {joins.slice(0, MOST_SHOWN).map(({ node, has, awaits }) => (
        <Notice key={node} tone="warning" icon={Merge}>
          <strong>
            {titleIn(titles, node)} is waiting for {namesOf(titles, awaits)}
          </strong>
          <p>It has the input from {namesOf(titles, has)}.</p>
        </Notice>
      ))}
    </>
  );
}

/** The nodes that keep the run from its next superstep, with what their models are writing. */
export function Working({ visits, titles, onSelect }: Pick<PendingProps, "visits" | "titles" | "onSelect">) {
  const running = visits.filter(({ status }) => status === "running");
  const writing = visits.filter(({ status, streamed }) => streamed && status !== "failed");
  return (
    <>
      {running.length > 0 && (
        <section className="run-section" aria-label="Running now">
          <h2 className="section-title">The next superstep waits for</h2>
          {running.slice(0, MOST_SHOWN).map(({ key, node, history }) => {
            const attempt = Number(
              detail(
                history.findLast(({ type }) => type === "executor_retrying"),
                "attempt",
              ),
            );
            return (
              <button key={key} type="button" className="visit-row row" onClick={() => onSelect(node, key)}>
                <StatusIcon status="running" />
                <span className="grow truncate">{titleIn(titles, node)}</span>
                {attempt > 0 && <span className="muted">attempt {attempt + 1}</span>}
              </button>
            );
          })}
          {running.length > MOST_SHOWN && <p className="muted">And {running.length - MOST_SHOWN} more.</p>}
        </section>
      )}
      {writing.slice(0, MOST_SHOWN).map(({ key, node, streamed = "" }) => (
        <Streamed key={key} title={`Text from ${titleIn(titles, node)}`} text={streamed} />
      ))}
    </>
  );
}
