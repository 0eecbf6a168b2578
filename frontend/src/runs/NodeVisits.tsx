import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { toJson } from "../api/json";
import type { RunEvent } from "../api/types";
import { DEFAULT_PORT } from "../graph/nodes";
import { DataView, IconButton, Loaded, Notice, Segmented, StatusBadge } from "../ui";
import type { Visit } from "./progress";

type Form = "fields" | "json";

export function NodeVisits({
  runId,
  title,
  visits,
  onClose,
}: {
  runId: string;
  title: string;
  visits: Visit[];
  onClose: () => void;
}) {
  const [chosen, choose] = useState<number>();
  const [form, setForm] = useState<Form>("fields");
  const index = chosen ?? visits.length - 1;
  const visit = visits[index];
  const port = visit?.output?.port ?? DEFAULT_PORT;
  return (
    <>
      <header className="row">
        <IconButton icon={ArrowLeft} label="Back to the run" onClick={onClose} />
        <h2 className="grow truncate">{title}</h2>
        {visit && <StatusBadge status={visit.status} />}
      </header>
      {!visit && <p className="muted">The run has not reached this node.</p>}
      {visit && (
        <div key={visit.key} className="stack">
          <div className="row">
            <div className="grow">
              <Segmented
                label="Show data as"
                value={form}
                onChange={setForm}
                options={{ fields: "Fields", json: "JSON" }}
              />
            </div>
            {visits.length > 1 && (
              <>
                <IconButton
                  icon={ChevronLeft}
                  label="Earlier visit"
                  disabled={index === 0}
                  onClick={() => choose(index - 1)}
                />
                {index + 1} of {visits.length}
                <IconButton
                  icon={ChevronRight}
                  label="Later visit"
                  disabled={index === visits.length - 1}
                  onClick={() => choose(index + 1)}
                />
              </>
            )}
          </div>
          {visit.error && <Notice tone="danger">{visit.error}</Notice>}
          <EventData title="Input" runId={runId} event={visit.input} form={form} />
          {visit.output && (
            <EventData
              title={port === DEFAULT_PORT ? "Output" : `Output, by “${port}”`}
              runId={runId}
              event={visit.output}
              form={form}
            />
          )}
          {visit.output?.details && (
            <section className="run-section">
              <h3 className="section-title">Details</h3>
              <Data value={visit.output.details} form={form} />
            </section>
          )}
        </div>
      )}
    </>
  );
}

function EventData({ title, runId, event, form }: { title: string; runId: string; event: RunEvent; form: Form }) {
  const whole = useQuery({
    queryKey: ["events", runId, event.seq],
    queryFn: () => api.get<RunEvent>(`runs/${runId}/events/${event.seq}/`),
    initialData: event.omitted_bytes ? undefined : event,
    staleTime: Infinity,
  });
  return (
    <section className="run-section" aria-label={title}>
      <h3 className="section-title">{title}</h3>
      <Loaded query={whole}>{({ data }) => <Data value={data} form={form} />}</Loaded>
    </section>
  );
}

function Data({ value, form }: { value: unknown; form: Form }) {
  return form === "json" ? <pre className="data-text">{toJson(value, 2)}</pre> : <DataView exactKeys value={value} />;
}
