import { useMutation } from "@tanstack/react-query";
import { Ban, RotateCcw, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { api, fieldErrors, withQuery } from "../api/client";
import { useMay } from "../api/queries";
import type { Schemas } from "../api/types";
import { Badge, Button, Dialog, ErrorNotice, Field, IconButton, Toggle } from "../ui";
import type { Bulk } from "./BulkDialog";
import { duration, percent, total } from "./format";
import { Opens, Panel, Table, Tally, type Column } from "./parts";
import { refresh, runsLink, type Dashboard, type WorkflowFigures } from "./queries";

interface Props {
  dashboard: Dashboard;
  range: string;
  onBulk: (bulk: Bulk) => void;
}

export function Workflows({ dashboard: { workflows, since }, range, onBulk }: Props) {
  const [managed, setManaged] = useState<WorkflowFigures>();
  const mayDesign = useMay("design");
  const runs = (row: WorkflowFigures, status?: string) => runsLink({ workflow: row.id, status, since });
  const columns: Column<WorkflowFigures>[] = [
    {
      title: "Workflow",
      cell: (row) => (
        <div className="row dash-name">
          <Opens href={withQuery("/dashboard", { range, workflow: row.id })}>
            <strong>{row.name}</strong>
          </Opens>
          {row.paused && <Badge tone="warning">Triggers paused</Badge>}
          {row.concurrency && <Badge>{row.concurrency} at once</Badge>}
        </div>
      ),
    },
    { title: "Runs", cell: (row) => <Tally count={total(row.runs)} href={runs(row)} /> },
    { title: "Waiting", optional: true, cell: (row) => <Tally count={row.runs.waiting} href={runs(row, "waiting")} /> },
    { title: "Failed", cell: (row) => <Tally count={row.runs.failed} href={runs(row, "failed")} tone="danger" /> },
    {
      title: "Success",
      optional: true,
      cell: (row) => <Opens href={runs(row, "succeeded")}>{percent(row.success_rate)}</Opens>,
    },
    {
      title: "p50",
      optional: true,
      cell: (row) => <Opens href={runs(row, "succeeded")}>{duration(row.p50_seconds)}</Opens>,
    },
    {
      title: "p95",
      optional: true,
      cell: (row) => <Opens href={runs(row, "succeeded")}>{duration(row.p95_seconds)}</Opens>,
    },
  ];
  if (mayDesign) {
    columns.push({
      title: "Manage",
      cell: (row) => (
        <IconButton icon={SlidersHorizontal} label={`Manage ${row.name}`} onClick={() => setManaged(row)} />
      ),
    });
  }
  return (
    <Panel title="By workflow">
      <Table rows={workflows} columns={columns} keyOf={({ id }) => id} empty="No workflow is published." />
      {managed && (
        <ManageDialog
          workflow={managed}
          since={since}
          onClose={() => setManaged(undefined)}
          onBulk={(bulk) => {
            setManaged(undefined);
            onBulk(bulk);
          }}
        />
      )}
    </Panel>
  );
}

function ManageDialog({
  workflow,
  since,
  onClose,
  onBulk,
}: {
  workflow: WorkflowFigures;
  since: string;
  onClose: () => void;
  onBulk: Props["onBulk"];
}) {
  const { id, name } = workflow;
  const [changes, setChanges] = useState<Schemas["WorkflowControls"]>({});
  const { paused, concurrency } = { ...workflow, ...changes };
  const save = useMutation({
    mutationFn: () => api.patch(`dashboard/workflows/${id}/`, changes),
    onSuccess: () => refresh().then(onClose),
  });
  const limitError = fieldErrors(save.error).get("concurrency");
  return (
    <Dialog title={name} description="Hold this workflow back, or act on many of its runs." onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        <Field label="Pause triggers" hint="Webhooks, forms and schedules start nothing. Runs that have begun go on.">
          {(control) => (
            <Toggle
              {...control}
              checked={paused}
              onCheckedChange={(next) => setChanges({ ...changes, paused: next })}
            />
          )}
        </Field>
        <Field
          label="Concurrency limit"
          hint="New runs beyond it queue. Runs that wait for a person or a timer take no place."
          error={limitError}
        >
          {(control) => (
            <input
              {...control}
              className="input"
              type="number"
              min={1}
              max={10_000}
              placeholder="No limit"
              value={concurrency ?? ""}
              onChange={(event) =>
                setChanges({ ...changes, concurrency: event.target.value ? event.target.valueAsNumber : null })
              }
            />
          )}
        </Field>
        {!limitError && <ErrorNotice error={save.error} />}
        <div className="dialog-actions">
          <div className="row grow">
            <Button
              icon={RotateCcw}
              onClick={() =>
                onBulk({ action: "retry", filters: { workflow: id, since }, which: `of ${name} in this range` })
              }
            >
              Retry failed
            </Button>
            <Button
              icon={Ban}
              variant="danger"
              onClick={() => onBulk({ action: "cancel", filters: { workflow: id }, which: `of ${name}` })}
            >
              Cancel unfinished
            </Button>
          </div>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
