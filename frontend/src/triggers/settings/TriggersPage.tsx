import "../triggers.css";
import { useMutation } from "@tanstack/react-query";
import { Pause, Play, Plus, Upload } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link, useParams } from "wouter";
import { api } from "../../api/client";
import { useMay } from "../../api/queries";
import type { Schemas } from "../../api/types";
import { Button, Loaded, Notice, Page, toastError } from "../../ui";
import { BatchList } from "../batch/BatchList";
import { refreshTriggers, useTriggers, type Trigger, type TriggerKind } from "../queries";
import { KINDS } from "./kinds";
import { TriggerCard } from "./TriggerCard";
import { TriggerDialog } from "./TriggerDialog";

export default function TriggersPage() {
  const { id = "" } = useParams();
  const query = useTriggers(id);
  const mayDesign = useMay("design");
  const pause = useMutation({
    mutationFn: (paused: boolean) => api.put(`workflows/${id}/triggers/pause/`, { paused }),
    onSuccess: refreshTriggers,
    onError: toastError,
  });
  const paused = query.data?.paused;
  return (
    <Page
      title="Triggers"
      parent={{ href: `/workflows/${id}`, label: query.data?.workflow_name || "Workflow" }}
      actions={
        mayDesign &&
        query.data && (
          <Button icon={paused ? Play : Pause} busy={pause.isPending} onClick={() => pause.mutate(!paused)}>
            {paused ? "Resume all" : "Pause all"}
          </Button>
        )
      }
    >
      <Loaded query={query}>{(data) => <Sections workflow={id} data={data} mayDesign={mayDesign} />}</Loaded>
    </Page>
  );
}

function whyHeld({ archived, paused, version_number }: Schemas["WorkflowTriggers"]) {
  if (archived) return "This workflow is archived, so its triggers start no runs.";
  if (paused) return "All triggers are paused. Calls are refused and scheduled times pass. Runs that have begun go on.";
  if (version_number === null)
    return "Triggers run the published version, and there is none yet. Publish the workflow first.";
  return undefined;
}

interface SectionsProps {
  workflow: string;
  data: Schemas["WorkflowTriggers"];
  mayDesign: boolean;
}

function Sections({ workflow, data, mayDesign }: SectionsProps) {
  const [editing, setEditing] = useState<{ kind: TriggerKind; trigger?: Trigger }>();
  const held = whyHeld(data);
  return (
    <div className="triggers-column">
      {held ? (
        <Notice tone="warning">{held}</Notice>
      ) : (
        <p className="muted">Each trigger runs the published version, which is now version {data.version_number}.</p>
      )}
      {(Object.keys(KINDS) as TriggerKind[]).map((kind) => (
        <Section
          key={kind}
          title={`${KINDS[kind].label}s`}
          purpose={KINDS[kind].purpose}
          action={
            mayDesign && (
              <Button icon={Plus} onClick={() => setEditing({ kind })}>
                Add {kind}
              </Button>
            )
          }
        >
          {data.results
            .filter((trigger) => trigger.kind === kind)
            .map((trigger) => (
              <TriggerCard
                key={trigger.id}
                trigger={trigger}
                inputs={data.inputs}
                isHeld={Boolean(held)}
                onEdit={mayDesign ? () => setEditing({ kind, trigger }) : undefined}
              />
            ))}
        </Section>
      ))}
      <Section
        title="Batches"
        purpose="One run starts for each row of a CSV or Excel file."
        action={
          mayDesign &&
          !held && (
            <Link className="button" href={`/workflows/${workflow}/batches/new`}>
              <Upload />
              Upload a file
            </Link>
          )
        }
      >
        <BatchList workflow={workflow} />
      </Section>
      {editing && (
        <TriggerDialog {...editing} workflow={workflow} inputs={data.inputs} onClose={() => setEditing(undefined)} />
      )}
    </div>
  );
}

function Section(props: { title: string; purpose: string; action: ReactNode; children: ReactNode }) {
  return (
    <section className="triggers-section" aria-label={props.title}>
      <header className="row">
        <div className="grow">
          <h2>{props.title}</h2>
          <p className="muted">{props.purpose}</p>
        </div>
        {props.action}
      </header>
      {props.children}
    </section>
  );
}
