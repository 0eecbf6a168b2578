import type { RunStatus } from "../../api/types";
import { Badge, STATUSES, StatusIcon } from "../../ui";
import type { Batch } from "../queries";

export const ROW_STATUSES: RunStatus[] = ["succeeded", "failed", "waiting", "running", "cancelled", "queued"];

export const endedRows = ({ counts }: Batch) => counts.succeeded + counts.failed + counts.cancelled;

export function BatchBadge({ batch: { status, counts } }: { batch: Batch }) {
  const looks: Record<Batch["status"], [RunStatus, string]> = {
    running: ["running", "Running"],
    waiting: ["waiting", "Waiting"],
    cancelling: ["running", "Cancelling"],
    cancelled: ["cancelled", "Cancelled"],
    finished: counts.failed
      ? ["failed", `Finished, ${counts.failed.toLocaleString()} failed`]
      : ["succeeded", "Finished"],
  };
  const [like, label] = looks[status];
  return (
    <Badge tone={STATUSES[like].tone}>
      <StatusIcon status={like} decorative />
      {label}
    </Badge>
  );
}

export function BatchProgress({ batch }: { batch: Batch }) {
  return (
    <div
      className="batch-bar"
      role="progressbar"
      aria-label="Rows that have ended"
      aria-valuemax={batch.total}
      aria-valuenow={endedRows(batch)}
    >
      {ROW_STATUSES.filter((status) => status !== "queued" && batch.counts[status]).map((status) => (
        <span
          key={status}
          data-tone={STATUSES[status].tone}
          style={{ width: `${(100 * batch.counts[status]) / batch.total}%` }}
        />
      ))}
    </div>
  );
}
