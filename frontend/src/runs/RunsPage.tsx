import { Activity, X } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { usePagedList } from "../api/queries";
import type { Schemas } from "../api/types";
import { Badge, Button, EmptyState, Loaded, LoadMore, Page, StatusBadge, STATUSES, Time } from "../ui";
import { runDuration, versionLabel } from "./describe";

export default function RunsPage() {
  const [params, setParams] = useSearchParams();
  const filters = { status: params.get("status") ?? "", workflow: params.get("workflow") ?? "" };
  const list = usePagedList<Schemas["RunSummary"]>("runs", filters);
  const filter = (change: Partial<typeof filters>) =>
    setParams(Object.entries({ ...filters, ...change }).filter(([, value]) => value));

  return (
    <Page
      title="Runs"
      actions={
        <>
          {filters.workflow && (
            <Button icon={X} title="Show every workflow" onClick={() => filter({ workflow: "" })}>
              {list.data?.[0]?.workflow_name ?? "One workflow"}
            </Button>
          )}
          <div>
            <select
              className="input"
              aria-label="Status"
              value={filters.status}
              onChange={(event) => filter({ status: event.target.value })}
            >
              <option value="">Any status</option>
              {Object.entries(STATUSES).map(([status, { label }]) => (
                <option key={status} value={status}>
                  {label}
                </option>
              ))}
            </select>
          </div>
        </>
      }
    >
      <Loaded query={list}>
        {(runs) =>
          runs.length ? (
            <RunTable runs={runs} />
          ) : (
            <EmptyState icon={Activity} title={filters.status ? "No run has this status" : "No runs yet"}>
              Open a workflow and press Run. New runs appear here at once.
            </EmptyState>
          )
        }
      </Loaded>
      <LoadMore list={list} />
    </Page>
  );
}

function RunTable({ runs }: { runs: Schemas["RunSummary"][] }) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Workflow</th>
          <th>Status</th>
          <th>Started</th>
          <th className="optional">By</th>
          <th className="optional">Took</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <Link className="row-link" href={`/runs/${run.id}`}>
                {run.workflow_name}
              </Link>{" "}
              <Badge tone={run.is_test ? "info" : "neutral"}>{versionLabel(run)}</Badge>
            </td>
            <td>
              <StatusBadge status={run.status} />
            </td>
            <td className="muted">
              <Time at={run.created_at} />
            </td>
            <td className="muted optional">{run.started_by?.name}</td>
            <td className="muted optional">{runDuration(run)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
