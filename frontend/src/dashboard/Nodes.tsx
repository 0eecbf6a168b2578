import { RotateCcw } from "lucide-react";
import { useMay } from "../api/queries";
import type { Schemas } from "../api/types";
import { IconButton } from "../ui";
import type { Bulk } from "./BulkDialog";
import { compact, duration, percent } from "./format";
import { Opens, Panel, Table, Tally, type Column } from "./parts";
import { runsLink, type Dashboard } from "./queries";

type Node = Schemas["NodeFigures"];

const keyOf = ({ workflow, node }: Node) => `${workflow} ${node}`;

function Named({ name, within, href }: { name: string; within: string; href: string }) {
  return (
    <Opens href={href}>
      <strong>{name}</strong> <span className="muted">in {within}</span>
    </Opens>
  );
}

export function SlowestNodes({ dashboard: { slowest_nodes, since } }: { dashboard: Dashboard }) {
  const runs = ({ workflow }: Node) => runsLink({ workflow, since });
  return (
    <Panel title="Slowest nodes">
      <Table
        rows={slowest_nodes}
        keyOf={keyOf}
        empty="No node has run in this range."
        columns={[
          { title: "Node", cell: (row) => <Named name={row.name} within={row.workflow_name} href={runs(row)} /> },
          { title: "Visits", cell: (row) => <Tally count={row.visits} href={runs(row)} /> },
          { title: "Mean", cell: (row) => <Opens href={runs(row)}>{duration(row.mean_seconds)}</Opens> },
        ]}
      />
    </Panel>
  );
}

export function FailingNodes({
  dashboard: { failing_nodes, since },
  onBulk,
}: {
  dashboard: Dashboard;
  onBulk: (bulk: Bulk) => void;
}) {
  const filters = ({ workflow, node }: Node) => ({ workflow, status: "failed", failed_node: node, since });
  const columns: Column<Node>[] = [
    {
      title: "Node",
      cell: (row) => <Named name={row.name} within={row.workflow_name} href={runsLink(filters(row))} />,
    },
    { title: "Failures", cell: (row) => <Tally count={row.failures} href={runsLink(filters(row))} tone="danger" /> },
    {
      title: "Rate",
      optional: true,
      cell: (row) => <Opens href={runsLink(filters(row))}>{percent(row.failures / row.visits)}</Opens>,
    },
  ];
  if (useMay("design")) {
    columns.push({
      title: "Retry",
      cell: (row) => (
        <IconButton
          icon={RotateCcw}
          label={`Retry the runs that failed at ${row.name}`}
          onClick={() => onBulk({ action: "retry", filters: filters(row), which: `that stopped at ${row.name}` })}
        />
      ),
    });
  }
  return (
    <Panel title="Most failing nodes">
      <Table rows={failing_nodes} keyOf={keyOf} columns={columns} empty="No node has failed in this range." />
    </Panel>
  );
}

export function Tokens({ dashboard: { tokens, since } }: { dashboard: Dashboard }) {
  const runs = ({ workflow }: { workflow: string }) => runsLink({ workflow, since });
  const exact = (count: number) => <span title={count.toLocaleString()}>{compact(count)}</span>;
  return (
    <Panel title="Tokens">
      <Table
        rows={tokens}
        keyOf={({ workflow, model }) => `${workflow} ${model}`}
        empty="No model was called in this range."
        columns={[
          { title: "Model", cell: (row) => <Named name={row.model} within={row.workflow_name} href={runs(row)} /> },
          { title: "In", cell: (row) => <Opens href={runs(row)}>{exact(row.input_tokens)}</Opens> },
          { title: "Out", cell: (row) => <Opens href={runs(row)}>{exact(row.output_tokens)}</Opens> },
        ]}
      />
    </Panel>
  );
}
