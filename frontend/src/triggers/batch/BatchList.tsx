import { Link } from "wouter";
import { ErrorNotice, LoadMore, Time } from "../../ui";
import type { Batch } from "../queries";
import { BatchBadge, BatchProgress, rows } from "./BatchProgress";
import { useLivePages } from "./useLivePages";

export function BatchList({ workflow }: { workflow: string }) {
  const list = useLivePages<Batch>("batches", { workflow });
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
                <span className="muted">{rows(batch.total)}</span>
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
