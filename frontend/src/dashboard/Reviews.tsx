import { withQuery, type Filters } from "../api/client";
import { useMay } from "../api/queries";
import { duration } from "./format";
import { Opens, Panel, Table, Tally } from "./parts";
import { type Dashboard } from "./queries";

type Row = Dashboard["reviews"]["by_group" | "by_workflow"][number];

/** Links into the inbox, or none for a role that has no inbox. */
export function useInboxLink() {
  const mayReview = useMay("review");
  return (filters: Filters) => (mayReview ? withQuery("/inbox", filters) : undefined);
}

export function Reviews({ dashboard: { reviews, since }, scope }: { dashboard: Dashboard; scope: Filters }) {
  return (
    <>
      <Breakdown by="Workflow" rows={reviews.by_workflow} since={since} filters={({ id }) => ({ workflow: id })} />
      <Breakdown by="Group" rows={reviews.by_group} since={since} filters={({ id }) => ({ ...scope, group: id })} />
    </>
  );
}

function Breakdown({
  by,
  rows,
  since,
  filters,
}: {
  by: string;
  rows: Row[];
  since: string;
  filters: (row: Row) => Filters;
}) {
  const inbox = useInboxLink();
  const open = (row: Row, more?: Filters) => inbox({ view: "all", ...filters(row), ...more });
  const decided = (row: Row) => inbox({ view: "done", status: "decided", ...filters(row), closed_since: since });
  return (
    <Panel title={`Reviews by ${by.toLowerCase()}`}>
      <Table
        rows={rows}
        keyOf={({ id, name }) => `${id} ${name}`}
        empty="No review is open, and none was decided in this range."
        columns={[
          {
            title: by,
            cell: (row) => (
              <Opens href={open(row)}>
                <strong>{row.name}</strong>
              </Opens>
            ),
          },
          { title: "Open", cell: (row) => <Tally count={row.open} href={open(row)} /> },
          {
            title: "Overdue",
            cell: (row) => (
              <Tally count={row.overdue} href={open(row, { overdue: "true", sort: "oldest" })} tone="warning" />
            ),
          },
          {
            title: "Timed out",
            optional: true,
            cell: (row) => (
              <Tally
                count={row.timed_out}
                href={inbox({ view: "done", status: "timed_out", ...filters(row), closed_since: since })}
                tone="danger"
              />
            ),
          },
          { title: "Decided", optional: true, cell: (row) => <Tally count={row.decided} href={decided(row)} /> },
          { title: "p50", cell: (row) => <Opens href={decided(row)}>{duration(row.p50_seconds)}</Opens> },
          {
            title: "p95",
            optional: true,
            cell: (row) => <Opens href={decided(row)}>{duration(row.p95_seconds)}</Opens>,
          },
        ]}
      />
    </Panel>
  );
}
