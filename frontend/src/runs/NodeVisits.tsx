import "./runs.css";
import { ArrowLeft, ChevronLeft, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { DEFAULT_PORT } from "../graph/nodes";
import { Badge, formatMoment, IconButton, Notice, StatusBadge } from "../ui";
import { ChildRuns } from "./ChildRuns";
import { LongText } from "./DataTree";
import { formatSpan } from "./describe";
import { Data, EventData, FormSwitch } from "./EventData";
import { detail, type Visit } from "./progress";
import { Streamed, VisitHistory } from "./VisitHistory";

interface NodeVisitsProps {
  runId: string;
  title: string;
  visits: Visit[];
  onClose: () => void;
  /** The visit to show first; otherwise the latest is followed. */
  initialKey?: string;
  /** Shown above the visit. */
  children?: ReactNode;
}

export function NodeVisits({ runId, title, visits, onClose, initialKey, children }: NodeVisitsProps) {
  const [chosenKey, choose] = useState(initialKey);
  const chosen = visits.findIndex(({ key }) => key === chosenKey);
  const index = chosen < 0 ? visits.length - 1 : chosen;
  const visit = visits[index];
  const step = (by: number) => ({ disabled: !visits[index + by], onClick: () => choose(visits[index + by]?.key) });
  return (
    <>
      <header className="row">
        <IconButton icon={ArrowLeft} label="Back to the run" onClick={onClose} />
        <h2 className="grow truncate">{title}</h2>
        {visit?.output?.details?.pinned === true && <Badge tone="info">Pinned</Badge>}
        {visit && <StatusBadge status={visit.status} />}
      </header>
      <div className="stack">
        {children}
        {visit ? (
          <>
            <div className="row">
              <div className="grow">
                <FormSwitch />
              </div>
              {visits.length > 1 && (
                <>
                  <IconButton icon={ChevronLeft} label="Earlier visit" {...step(-1)} />
                  {index + 1} of {visits.length}
                  <IconButton icon={ChevronRight} label="Later visit" {...step(1)} />
                </>
              )}
            </div>
            <VisitDetails key={visit.key} runId={runId} visit={visit} />
          </>
        ) : (
          !children && <p className="muted">The run has not reached this node.</p>
        )}
      </div>
    </>
  );
}

function VisitDetails({ runId, visit }: { runId: string; visit: Visit }) {
  const { input, output, error, endedAt, streamed, history } = visit;
  const port = output?.port ?? DEFAULT_PORT;
  return (
    <>
      <p className="muted">
        Began {formatMoment(input.at * 1000)}
        {endedAt !== undefined && ` · took ${formatSpan(endedAt - input.at)}`}
      </p>
      {error && (
        <Notice tone="danger">
          <LongText text={error} />
          {output && <p className="muted">The run went on by the error port.</p>}
        </Notice>
      )}
      {streamed && <Streamed title="Model text so far" text={streamed} />}
      {history.some((event) => event.type === "request_info" && detail(event, "kind") === "children") && (
        <ChildRuns runId={runId} visit={input.visit} />
      )}
      <VisitHistory visit={visit} />
      <EventData title="Input" runId={runId} event={input} />
      {output && (
        <EventData title={port === DEFAULT_PORT ? "Output" : `Output, by “${port}”`} runId={runId} event={output} />
      )}
      {output?.details && !error && (
        <section className="run-section" aria-label="Details">
          <h3 className="section-title">Details</h3>
          <Data value={output.details} />
        </section>
      )}
    </>
  );
}
