import "./dashboard.css";
import { ChartColumn, Inbox, RotateCcw } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { withQuery, type Filters } from "../api/client";
import { useMay } from "../api/queries";
import type { RunStatus } from "../api/types";
import { Button, EmptyState, Loaded, Notice, onDemand, Page, plural, Segmented, STATUSES, StatusIcon } from "../ui";
import { BulkDialog, type Bulk } from "./BulkDialog";
import { duration, percent, total } from "./format";
import { FailingNodes, SlowestNodes, Tokens } from "./Nodes";
import { Figure, Opens, Panel } from "./parts";
import { runsLink, useDashboard, useHealth, type Dashboard } from "./queries";
import { Reviews, useInboxLink } from "./Reviews";
import { Workers } from "./Workers";
import { Workflows } from "./Workflows";

// The figures need not wait for the chart library.
const RunsChart = onDemand(
  () => import("./RunsChart"),
  () => <div className="dash-chart" />,
);

const RANGES = { "1h": "1 h", "24h": "24 h", "7d": "7 days", "30d": "30 days", "90d": "90 days" };
type Range = keyof typeof RANGES;

export default function DashboardPage() {
  const [search] = useSearchParams();
  const [, navigate] = useLocation();
  const given = search.get("range") ?? "";
  const range = (Object.hasOwn(RANGES, given) ? given : "24h") as Range;
  const scope = { workflow: search.get("workflow") ?? undefined };
  const figures = useDashboard({ range, ...scope });
  const health = useHealth().data;
  const [bulk, setBulk] = useState<Bulk>();
  const chosen = figures.data?.workflows.find(({ id }) => id === scope.workflow);
  return (
    <Page
      title={scope.workflow ? (chosen?.name ?? "One workflow") : "Dashboard"}
      parent={scope.workflow ? { href: withQuery("/dashboard", { range }), label: "Dashboard" } : undefined}
      actions={
        <Segmented
          label="Time range"
          options={RANGES}
          value={range}
          onChange={(next) => navigate(withQuery("/dashboard", { range: next, ...scope }), { replace: true })}
        />
      }
    >
      <Loaded query={figures}>
        {(dashboard) => (
          <div className="dashboard stack">
            {figures.error && <Notice tone="warning">These figures are not up to date. {figures.error.message}</Notice>}
            {health?.warnings.map((warning) => (
              <Notice key={warning} tone="danger">
                {warning}
              </Notice>
            ))}
            <Headlines dashboard={dashboard} scope={scope} />
            <OverTime dashboard={dashboard} scope={scope} onBulk={setBulk} />
            <Workflows dashboard={dashboard} range={range} onBulk={setBulk} />
            <div className="dash-columns">
              <FailingNodes dashboard={dashboard} onBulk={setBulk} />
              <SlowestNodes dashboard={dashboard} />
              <Reviews dashboard={dashboard} scope={scope} />
              <Tokens dashboard={dashboard} />
              {health && <Workers health={health} />}
            </div>
          </div>
        )}
      </Loaded>
      {bulk && <BulkDialog {...bulk} onClose={() => setBulk(undefined)} />}
    </Page>
  );
}

interface Scoped {
  dashboard: Dashboard;
  scope: Filters;
}

const named = (status: RunStatus) => (
  <>
    <StatusIcon status={status} decorative />
    {STATUSES[status].label}
  </>
);

function Headlines({ dashboard, scope }: Scoped) {
  const { runs, unfinished, reviews, since } = dashboard;
  const inRange = (status?: RunStatus) => runsLink({ ...scope, status, since });
  const inbox = useInboxLink();
  return (
    <div className="dash-figures">
      <Figure
        label="Runs"
        value={total(runs).toLocaleString()}
        note={`${(unfinished.running + unfinished.queued).toLocaleString()} active now`}
        href={inRange()}
      />
      <Figure
        label={named("succeeded")}
        value={runs.succeeded.toLocaleString()}
        note={dashboard.success_rate === null ? "None has ended" : `${percent(dashboard.success_rate)} success rate`}
        href={inRange("succeeded")}
      />
      <Figure
        label={named("failed")}
        value={runs.failed.toLocaleString()}
        note={runs.failed ? `in ${plural(dashboard.workflows_with_failures, "workflow")}` : "Nothing to retry"}
        href={inRange("failed")}
      />
      <Figure
        label="Duration, p50"
        value={duration(dashboard.p50_seconds)}
        note={`p95 ${duration(dashboard.p95_seconds)}`}
        href={inRange("succeeded")}
      />
      <Figure
        label={
          <>
            <Inbox />
            Open reviews
          </>
        }
        value={reviews.open.toLocaleString()}
        note={`${reviews.overdue.toLocaleString()} overdue`}
        href={inbox({ view: "all", ...scope })}
      />
      <Figure
        label="Time to decision, p50"
        value={duration(reviews.p50_seconds)}
        note={`p95 ${duration(reviews.p95_seconds)}`}
        href={inbox({ view: "done", status: "decided", ...scope, closed_since: since })}
      />
    </div>
  );
}

function OverTime({ dashboard, scope, onBulk }: Scoped & { onBulk: (bulk: Bulk) => void }) {
  const { runs, since } = dashboard;
  const retry = useMay("design") && runs.failed > 0 && (
    <Button
      icon={RotateCcw}
      onClick={() => onBulk({ action: "retry", filters: { ...scope, since }, which: "in this range" })}
    >
      Retry all failed
    </Button>
  );
  const statuses = (Object.keys(STATUSES) as RunStatus[])
    .filter((status) => runs[status])
    .toSorted((one, other) => runs[other] - runs[one]);
  return (
    <Panel title="Runs over time" actions={retry}>
      {statuses.length ? (
        <>
          <RunsChart dashboard={dashboard} scope={scope} />
          <div className="dash-legend">
            {statuses.map((status) => (
              <Opens key={status} href={runsLink({ ...scope, status, since })}>
                <i className={`dash-bar-${status}`} /> {runs[status].toLocaleString()} {status}
              </Opens>
            ))}
          </div>
        </>
      ) : (
        <EmptyState icon={ChartColumn} title="No runs in this range">
          Runs of published workflows are counted here as they start. Tests of drafts are not.
        </EmptyState>
      )}
    </Panel>
  );
}
