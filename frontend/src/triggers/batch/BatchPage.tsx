import "../triggers.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban, Download, RotateCw } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { api } from "../../api/client";
import { useMay, usePagedList } from "../../api/queries";
import { refetch } from "../../api/queryClient";
import type { RunStatus, Schemas } from "../../api/types";
import {
  Button,
  Confirm,
  Loaded,
  LoadMore,
  Notice,
  Page,
  plural,
  StatusBadge,
  STATUSES,
  StatusIcon,
  Time,
  toastError,
} from "../../ui";
import type { Batch } from "../queries";
import { BatchBadge, BatchProgress, endedRows, ROW_STATUSES } from "./BatchProgress";

export default function BatchPage() {
  const { id = "" } = useParams();
  const query = useQuery({ queryKey: ["runs", "batch", id], queryFn: () => api.get<Batch>(`batches/${id}/`) });
  const batch = query.data;
  return (
    <Page
      title={batch?.name ?? "Batch"}
      parent={batch && { href: `/workflows/${batch.workflow}/triggers`, label: batch.workflow_name }}
      actions={batch && <Actions batch={batch} />}
    >
      <Loaded query={query}>{(loaded) => <Overview batch={loaded} />}</Loaded>
    </Page>
  );
}

function Actions({ batch: { id, status, counts } }: { batch: Batch }) {
  const mayDesign = useMay("design");
  const [isAsking, setAsking] = useState(false);
  const ask = (action: string) => api.post(`batches/${id}/${action}/`).then(() => refetch("runs"));
  const retry = useMutation({ mutationFn: () => ask("retry"), onError: toastError });
  return (
    <>
      {mayDesign && counts.failed > 0 && status !== "cancelling" && (
        <Button icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate()}>
          Retry failed rows
        </Button>
      )}
      {mayDesign && (status === "running" || status === "waiting") && (
        <Button variant="danger" icon={Ban} onClick={() => setAsking(true)}>
          Cancel batch
        </Button>
      )}
      <a className="button" href={`/api/batches/${id}/results/`} download>
        <Download />
        Download results
      </a>
      {isAsking && (
        <Confirm
          title="Cancel this batch?"
          description="Rows that have not ended are stopped for good, and their reviews close. What has been done is not undone."
          action="Cancel the remaining rows"
          onConfirm={() => ask("cancel")}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

function Overview({ batch }: { batch: Batch }) {
  const [shown, setShown] = useState<RunStatus>();
  const mayReview = useMay("review");
  return (
    <div className="triggers-column wide">
      <section className="stack" aria-label="Progress">
        <div className="row batch-summary">
          <BatchBadge batch={batch} />
          <strong>
            {endedRows(batch).toLocaleString()} of {plural(batch.total, "row")} ended
          </strong>
          <span className="grow" />
          <span className="muted">
            Version {batch.version_number} · started <Time at={batch.created_at} /> by {batch.started_by.name}
          </span>
        </div>
        <BatchProgress batch={batch} />
        <div className="batch-counts" role="group" aria-label="Show only">
          {ROW_STATUSES.map((status) => (
            <button
              key={status}
              type="button"
              className="card"
              aria-pressed={shown === status}
              onClick={() => setShown(shown === status ? undefined : status)}
            >
              <span className="row muted">
                <StatusIcon status={status === "running" && !batch.counts.running ? "queued" : status} decorative />
                {STATUSES[status].label}
              </span>{" "}
              <strong>{batch.counts[status].toLocaleString()}</strong>
            </button>
          ))}
        </div>
        {batch.error && <Notice tone="danger">{batch.error}</Notice>}
        {batch.status === "waiting" && (
          <Notice>
            The remaining rows are waiting, for a review or a delay.{" "}
            {mayReview && <Link href={`/inbox?source=${batch.id}`}>Open the inbox</Link>}
          </Notice>
        )}
        {batch.skipped > 0 && (
          <Notice tone="warning">
            Skipped because of errors in the file: {plural(batch.skipped, "row")}. The results say which and why.
          </Notice>
        )}
      </section>
      <Rows batch={batch} status={shown} />
    </div>
  );
}

function Rows({ batch, status }: { batch: Batch; status: RunStatus | undefined }) {
  const list = usePagedList<Schemas["BatchRow"]>(`batches/${batch.id}/rows`, { status }, "runs");
  const unlisted = (status ? batch.counts[status] : batch.total) - (list.data?.length ?? 0);
  const hasUnlisted = unlisted > 0 && !list.hasNextPage && (!status || status === "queued" || status === "cancelled");
  return (
    <div className="card table-card">
      <Loaded query={list}>
        {(found) => (
          <table className="table">
            <thead>
              <tr>
                <th className="row-number">Row</th>
                <th>Run</th>
                <th>Status</th>
              </tr>
            </thead>
            <tbody>
              {found.map((run) => (
                <tr key={run.id}>
                  <td className="muted">{run.row}</td>
                  <td>
                    <Link className="row-link" href={`/runs/${run.id}`}>
                      {run.title || `Row ${run.row}`}
                    </Link>
                    {run.error && <p className="field-error">{run.error}</p>}
                  </td>
                  <td>
                    <StatusBadge status={run.status} />
                  </td>
                </tr>
              ))}
              {(hasUnlisted || !found.length) && (
                <tr>
                  <td colSpan={3} className="muted">
                    {hasUnlisted
                      ? `Not begun, and listed only in the results: ${plural(unlisted, "row")}.`
                      : "No row has this status."}
                  </td>
                </tr>
              )}
            </tbody>
          </table>
        )}
      </Loaded>
      <LoadMore list={list} />
    </div>
  );
}
