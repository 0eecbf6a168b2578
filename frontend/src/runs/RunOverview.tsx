import "./runs.css";
import type { Schemas } from "../api/types";
import { Notice, Time, useFirst } from "../ui";
import { LongText } from "./DataTree";
import { formatTokens, runDuration, titleIn, triggerLabel, type Titles } from "./describe";
import { EventData, FormSwitch } from "./EventData";
import type { HeldJoin } from "./joins";
import { Pending, Working } from "./Pending";
import type { Visit } from "./progress";

const OUTPUTS_AT_ONCE = 5;

interface RunOverviewProps {
  run: Schemas["RunSummary"] & { open_waits?: Schemas["OpenWait"][] };
  visits: Visit[];
  titles: Titles;
  joins?: HeldJoin[];
  /** `visits` are as they were at an earlier superstep, so how the run ended is left out. */
  isPast?: boolean;
  onSelect: (nodeId: string, visitKey?: string) => void;
}

export function RunOverview({ run, joins = [], isPast, ...shown }: RunOverviewProps) {
  const { visits, titles, onSelect } = shown;
  const { failed_node: failedNode } = run;
  const took = runDuration(run);
  const failedVisit = visits.findLast(({ node, status }) => node === failedNode && status === "failed");
  return (
    <>
      <div className="stack">
        <div className="muted">
          <p>
            Started <Time at={run.created_at} />
            {run.started_by && ` by ${run.started_by.name}`}
            {run.trigger !== "manual" && ` · ${triggerLabel(run.trigger)}`}
            {took && ` · took ${took}`}
          </p>
          {run.input_tokens + run.output_tokens > 0 && <p>{formatTokens(run.input_tokens, run.output_tokens)}</p>}
        </div>
        {run.status === "queued" && !isPast && <Notice>Waiting for a free worker, or for its turn.</Notice>}
        {run.error && !isPast && (
          <Notice tone="danger">
            {failedNode && (
              <p>
                <button type="button" className="text-button" onClick={() => onSelect(failedNode, failedVisit?.key)}>
                  <strong>{titleIn(titles, failedNode)} failed</strong>
                </button>
              </p>
            )}
            <LongText text={failedVisit?.error ?? run.error} />
          </Notice>
        )}
        <Working {...shown} />
        <Pending runId={run.id} joins={joins} openWaits={run.open_waits} {...shown} />
      </div>
      <RunData runId={run.id} visits={visits} titles={titles} hasSucceeded={run.status === "succeeded" && !isPast} />
    </>
  );
}

function RunData({
  runId,
  visits,
  titles,
  hasSucceeded,
}: {
  runId: string;
  visits: Visit[];
  titles: Titles;
  hasSucceeded: boolean;
}) {
  const outputs = visits
    .flatMap(({ history }) => history.filter(({ type }) => type === "output"))
    .toSorted((one, other) => one.seq - other.seq);
  const [shown, more] = useFirst(outputs, OUTPUTS_AT_ONCE);
  if (!visits[0]) return null;
  return (
    <div className="stack">
      <div>
        <FormSwitch />
      </div>
      {(outputs.length > 0 || hasSucceeded) && (
        <section className="stack" aria-label="Outputs">
          {shown.map((event, index) => {
            const title = `Result ${index + 1} of ${outputs.length}, from ${titleIn(titles, event.node ?? "")}`;
            return (
              <EventData key={event.seq} title={outputs.length > 1 ? title : "Result"} runId={runId} event={event} />
            );
          })}
          {more}
          {!outputs.length && <p className="muted">The run reached no output node.</p>}
        </section>
      )}
      <EventData title="Started with" runId={runId} event={visits[0].input} />
    </div>
  );
}
