import { useMay } from "../api/queries";
import type { Schemas } from "../api/types";
import { Badge, formatDuration } from "../ui";
import { Opens, Panel, Table, Tally } from "./parts";
import { runsLink } from "./queries";

export function Workers({ health }: { health: Schemas["Health"] }) {
  const queued = runsLink({ status: "queued" });
  const notices = useMay("administer") ? "/notices" : undefined;
  const facts = {
    Queue: <Tally count={health.queue_depth} href={queued} />,
    "Oldest queued": <Opens href={queued}>{health.queue_depth ? formatDuration(health.queue_age_seconds) : "–"}</Opens>,
    "Held by limits": <Tally count={health.held_back} href={queued} />,
    "Sweep lag": <Opens href={runsLink({ status: "waiting" })}>{formatDuration(health.sweep_lag_seconds)}</Opens>,
    "Failed notices": <Tally count={health.failed_notices} href={notices} tone="danger" />,
  };
  const redis = health.redis_answers !== null && (
    <Badge tone={health.redis_answers ? "success" : "danger"}>
      Redis {health.redis_answers ? "answers" : "is away"}
    </Badge>
  );
  return (
    <Panel title="Workers" actions={redis}>
      <dl className="dash-facts">
        {Object.entries(facts).map(([label, value]) => (
          <div key={label}>
            <dt className="muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Table
        rows={health.workers}
        keyOf={({ name }) => name}
        empty="No worker is running."
        columns={[
          {
            title: "Worker",
            cell: (row) => (
              <div className="row dash-name">
                <strong>{row.name}</strong>
                <Badge tone={row.is_alive ? "success" : "danger"}>{row.is_alive ? "Alive" : "Silent"}</Badge>
              </div>
            ),
          },
          { title: "Heartbeat", cell: (row) => `${formatDuration(Math.max(Math.round(row.silent_seconds), 1))} ago` },
          {
            title: "Load",
            cell: (row) =>
              row.is_alive ? (
                <Opens href={runsLink({ status: "running" })}>
                  {row.load} of {row.capacity}
                </Opens>
              ) : (
                "–"
              ),
          },
        ]}
      />
    </Panel>
  );
}
