import { CirclePause } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useSession } from "../api/queries";
import type { Run } from "../api/types";
import { Button, DataView, formatDuration, Notice, StatusIcon, Time } from "../ui";
import { runDuration } from "./describe";
import { detail, type Visit } from "./progress";

const AT_ONCE = 100;
const MOST_WAITS_SHOWN = 10;

interface RunOverviewProps {
  run: Run;
  visits: Visit[];
  titles: ReadonlyMap<string, string>;
  onSelect: (nodeId: string) => void;
}

export function RunOverview({ run, visits, titles, onSelect }: RunOverviewProps) {
  const [limit, setLimit] = useState(AT_ONCE);
  const waiting = visits.filter(({ status }) => status === "waiting");
  const took = runDuration(run);
  return (
    <>
      <section className="stack">
        <p className="muted">
          Started <Time at={run.created_at} />
          {run.started_by && ` by ${run.started_by.name}`}
          {took && ` · took ${took}`}
        </p>
        {run.error && (
          <Notice tone="danger">
            {run.failed_node && (
              <p>
                <strong>{titles.get(run.failed_node)} failed</strong>
              </p>
            )}
            {run.error}
          </Notice>
        )}
        {waiting.slice(0, MOST_WAITS_SHOWN).map((visit) => (
          <WaitNotice key={visit.key} run={run} visit={visit} />
        ))}
        {waiting.length > MOST_WAITS_SHOWN && (
          <p className="muted">And {waiting.length - MOST_WAITS_SHOWN} more waits.</p>
        )}
      </section>
      {(run.outputs.length > 0 || run.status === "succeeded") && (
        <section className="run-section" aria-label="Outputs">
          <h2 className="section-title">Outputs</h2>
          {run.outputs.length ? (
            <DataView exactKeys value={run.outputs.length === 1 ? run.outputs[0] : run.outputs} />
          ) : (
            <p className="muted">The run reached no output node.</p>
          )}
        </section>
      )}
      <section className="run-section">
        <h2 className="section-title">Nodes visited</h2>
        {visits.slice(0, limit).map(({ key, node, status, input, endedAt }) => (
          <button key={key} type="button" className="visit-row row" onClick={() => onSelect(node)}>
            <StatusIcon status={status} />
            <span className="grow truncate">{titles.get(node)}</span>
            <span className="muted">{endedAt && formatDuration(endedAt - input.at)}</span>
          </button>
        ))}
        {visits.length > limit && (
          <Button onClick={() => setLimit(limit + 5 * AT_ONCE)}>Show more ({visits.length - limit} hidden)</Button>
        )}
      </section>
    </>
  );
}

function WaitNotice({ run, visit: { wait } }: { run: Run; visit: Visit }) {
  const user = useSession().data?.user;
  const [kind, seconds] = [detail(wait, "kind"), detail(wait, "seconds")];
  const mayAnswer = user?.may.includes("review") && (!run.is_test || run.started_by?.id === user.id);
  return (
    <Notice tone="warning" icon={CirclePause}>
      {wait && typeof seconds === "number" ? (
        <strong>Waiting until {new Date((wait.at + seconds) * 1000).toLocaleString()}</strong>
      ) : (
        <>
          <strong>Waiting for a {String(kind)}</strong>
          <p>{String(detail(wait, "title") ?? "")}</p>
        </>
      )}
      {kind === "review" && mayAnswer && <Link href={`/inbox/${String(detail(wait, "wait"))}`}>Open the review</Link>}
    </Notice>
  );
}
