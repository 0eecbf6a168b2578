import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { useLocation } from "wouter";
import { type Filters } from "../api/client";
import type { RunStatus } from "../api/types";
import { STATUSES, StatusIcon } from "../ui";
import { compact } from "./format";
import { runsLink, type Dashboard } from "./queries";

type Stretch = Dashboard["series"][number];

// Failures stand on the axis, where bars are easiest to compare.
const STACK: RunStatus[] = ["failed", "succeeded", "cancelled", "waiting", "running", "queued"];
const HOUR = 3600;
const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
const CLOCK: Intl.DateTimeFormatOptions = { hour: "numeric", minute: "2-digit" };
const DAY: Intl.DateTimeFormatOptions = { month: "short", day: "numeric" };

function tickFormat(seconds: number): Intl.DateTimeFormatOptions {
  if (seconds <= HOUR) return CLOCK;
  return seconds < 24 * HOUR ? { weekday: "short", hour: "numeric" } : { ...DAY, timeZone: "UTC" };
}

export default function RunsChart({ dashboard, scope }: { dashboard: Dashboard; scope: Filters }) {
  const { series, step_seconds } = dashboard;
  const [, navigate] = useLocation();
  const endOf = ({ start }: Stretch) => new Date(Date.parse(start) + step_seconds * 1000);
  const open = (stretch: Stretch | undefined, status: RunStatus) =>
    stretch && navigate(runsLink({ ...scope, status, since: stretch.start, until: endOf(stretch).toISOString() }));
  const describe = (start: unknown) => {
    const stretch = series.find((each) => each.start === start);
    return stretch && <Details stretch={stretch} end={endOf(stretch)} />;
  };
  return (
    <BarChart
      responsive
      className="dash-chart"
      title="Runs by status over time"
      data={series}
      barCategoryGap="16%"
      margin={{ top: 8, right: 20 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis
        {...AXIS}
        dataKey="start"
        minTickGap={36}
        tickFormatter={(start: string) => new Date(start).toLocaleString(undefined, tickFormat(step_seconds))}
      />
      <YAxis {...AXIS} width={52} allowDecimals={false} tickFormatter={compact} />
      <Tooltip cursor={{ fill: "var(--hover)" }} isAnimationActive={false} content={({ label }) => describe(label)} />
      {STACK.map((status) => (
        <Bar
          key={status}
          className={`dash-bar-${status}`}
          name={status}
          dataKey={`runs.${status}`}
          stackId="runs"
          fill="var(--bar)"
          cursor="pointer"
          isAnimationActive={false}
          onClick={({ payload }) => open(payload as Stretch, status)}
        />
      ))}
    </BarChart>
  );
}

function Details({ stretch, end }: { stretch: Stretch; end: Date }) {
  const statuses = STACK.filter((status) => stretch.runs[status]);
  return (
    <div className="card dash-tooltip">
      <strong>
        {new Intl.DateTimeFormat(undefined, { ...DAY, ...CLOCK }).formatRange(new Date(stretch.start), end)}
      </strong>
      {statuses.map((status) => (
        <div key={status} className="row">
          <StatusIcon status={status} decorative />
          <span className="grow">{STATUSES[status].label}</span>
          {stretch.runs[status].toLocaleString()}
        </div>
      ))}
      {!statuses.length && <span className="muted">No runs</span>}
    </div>
  );
}
