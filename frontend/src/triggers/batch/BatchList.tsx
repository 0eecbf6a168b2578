import { Link } from "wouter";
import { usePagedList } from "../../api/queries";
import { ErrorNotice, LoadMore, plural, Time } from "../../ui";
import type { Batch } from "../queries";
import { BatchBadge, BatchProgress } from "./BatchProgress";

export function BatchList({ workflow }: { workflow: string }) {
  const list = usePagedList<Batch>("batches", { workflow }, "runs");
  if (!list.data?.length) return <ErrorNotice error={list.error} />;
  return (
    <div className="card table-card">
      <table className="table">
        <thead>
          <tr>
            <th>File</th>
            <th>Status</th>
            <th className="optional">Progress</th>
            <th className="optional">Started</th>
          </tr>
        </thead>
        <tbody>
          {list.data.map((batch) => (
            <tr key={batch.id}>
              <td>
                <Link className="row-link" href={`/batches/${batch.id}`}>
                  {batch.name}
                </Link>{" "}
                <span className="muted">{plural(batch.total, "row")}</span>
              </td>
              <td>
                <BatchBadge batch={batch} />
              </td>
              <td className="optional">
                <BatchProgress batch={batch} />
              </td>
              <td className="muted optional">
                <Time at={batch.created_at} /> by {batch.started_by.name}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <LoadMore list={list} />
    </div>
  );
}
