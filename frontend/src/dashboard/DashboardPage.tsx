import "./dashboard.css";
import { useQuery } from "@tanstack/react-query";
import { ChartColumn, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useMay } from "../api/queries";
import type { RunStatus, Schemas } from "../api/types";
import { EmptyState, Loaded, Page, STATUSES, StatusIcon } from "../ui";

const ORDER: RunStatus[] = ["succeeded", "failed", "waiting", "running", "queued", "cancelled"];

export default function DashboardPage() {
  const dashboard = useQuery({
    queryKey: ["runs", "dashboard"],
    queryFn: () => api.get<Schemas["Dashboard"]>("dashboard/"),
  });
  const mayReview = useMay("review");
  return (
    <Page
      title="Dashboard"
      actions={
        dashboard.data && (
          <span className="muted">The last {dashboard.data.days} days and all unfinished runs, without tests</span>
        )
      }
    >
      <Loaded query={dashboard}>
        {({ runs, open_reviews, workflows }) => (
          <div className="dashboard stack">
            <div className="figures">
              {ORDER.map((status) => (
                <Figure key={status} href={`/runs?status=${status}`} value={runs[status]}>
                  <StatusIcon status={status} decorative />
                  {STATUSES[status].label}
                </Figure>
              ))}
              <Figure href={mayReview ? "/inbox" : undefined} value={open_reviews}>
                <Inbox />
                Open reviews
              </Figure>
            </div>
            <section className="card by-workflow">
              {workflows.length ? (
                <ByWorkflow workflows={workflows} />
              ) : (
                <EmptyState icon={ChartColumn} title="Nothing has run yet">
                  Runs of published workflows are counted here as they happen.
                </EmptyState>
              )}
            </section>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Figure({ href, value, children }: { href?: string; value: number; children: ReactNode }) {
  const content = (
    <>
      <span className="row muted">{children}</span> <strong>{value.toLocaleString()}</strong>
    </>
  );
  return href ? (
    <Link href={href} className="card figure">
      {content}
    </Link>
  ) : (
    <div className="card figure">{content}</div>
  );
}

function ByWorkflow({ workflows }: { workflows: Schemas["WorkflowFigures"][] }) {
  const columns = ORDER.slice(0, 3);
  return (
    <>
      <h2>Runs by workflow</h2>
      <table className="table">
        <thead>
          <tr>
            <th>Workflow</th>
            <th>Runs</th>
            {columns.map((status) => (
              <th key={status}>{STATUSES[status].label}</th>
            ))}
            <th className="optional">By status</th>
          </tr>
        </thead>
        <tbody>
          {workflows.map(({ id, name, runs }) => (
            <tr key={id}>
              <td>
                <Link className="row-link" href={`/runs?workflow=${id}`}>
                  {name}
                </Link>
              </td>
              <td>{ORDER.reduce((sum, status) => sum + runs[status], 0).toLocaleString()}</td>
              {columns.map((status) => (
                <td key={status} className={runs[status] ? undefined : "muted"}>
                  {runs[status].toLocaleString()}
                </td>
              ))}
              <td className="optional">
                <div className="status-bar" aria-hidden>
                  {ORDER.filter((status) => runs[status]).map((status) => (
                    <span key={status} data-tone={STATUSES[status].tone} style={{ flex: runs[status] }} />
                  ))}
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
