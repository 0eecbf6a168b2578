import "./list.css";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Activity, SearchX } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { queryOf } from "../api/client";
import { pagesOf } from "../api/queries";
import type { Schemas } from "../api/types";
import { Badge, Button, EmptyState, formatMoment, Loaded, LoadMore, PageHeader, StatusBadge, Time } from "../ui";
import { runDuration, triggerLabel, versionLabel } from "./describe";
import { filtersIn } from "./filters";
import { RunFilters } from "./RunFilters";

export default function RunsPage() {
  const [params, setParams] = useSearchParams();
  const filters = filtersIn(params);
  const isFiltered = Object.values(filters).some(Boolean);
  const list = useInfiniteQuery({
    ...pagesOf<Schemas["RunPage"]>(["runs"], "runs", filters),
    select: ({ pages }) => ({ runs: pages.flatMap((page) => page.results), searchedTo: pages.at(-1)?.searched_to }),
  });
  const { runs = [], searchedTo } = list.data ?? {};

  return (
    <>
      <PageHeader title="Runs" actions={isFiltered && <Button onClick={() => setParams({})}>Clear filters</Button>} />
      <RunFilters
        filters={filters}
        workflowName={runs.find(({ workflow }) => workflow === filters.workflow)?.workflow_name}
        onChange={(change) => setParams(queryOf({ ...filters, ...change }), { replace: true })}
      />
      <div className="page-body" aria-busy={list.isPlaceholderData}>
        <Loaded query={list}>
          {() => (runs.length ? <RunTable runs={runs} /> : !searchedTo && <NoRuns isFiltered={isFiltered} />)}
        </Loaded>
        {searchedTo ? (
          <div className="load-more">
            <p className="muted">
              No {runs.length > 0 && "other"} run since {formatMoment(searchedTo)} matches.
            </p>
            <Button busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
              Search older runs
            </Button>
          </div>
        ) : (
          <LoadMore list={list} />
        )}
      </div>
    </>
  );
}

function NoRuns({ isFiltered }: { isFiltered: boolean }) {
  return isFiltered ? (
    <EmptyState icon={SearchX} title="No run matches">
      Try other words, or fewer filters.
    </EmptyState>
  ) : (
    <EmptyState icon={Activity} title="No runs yet">
      Open a workflow and press Run. New runs appear here at once.
    </EmptyState>
  );
}

function RunTable({ runs }: { runs: Schemas["RunSummary"][] }) {
  return (
    <table className="table run-table">
      <thead>
        <tr>
          <th>Run</th>
          <th>Status</th>
          <th>Started</th>
          <th className="optional">Trigger</th>
          <th className="optional">Took</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <div className="row">
                <Link className="row-link truncate" href={`/runs/${run.id}`}>
                  {run.title || run.workflow_name}
                </Link>
                {run.title && <span className="muted truncate optional">{run.workflow_name}</span>}
                <Badge tone={run.is_test ? "info" : "neutral"}>{versionLabel(run)}</Badge>
              </div>
              {run.error && <p className="muted truncate">{run.error}</p>}
            </td>
            <td>
              <StatusBadge status={run.status} />
            </td>
            <td className="muted">
              <Time at={run.created_at} />
            </td>
            <td className="muted optional">
              {triggerLabel(run.trigger)}
              {run.started_by && ` · ${run.started_by.name}`}
            </td>
            <td className="muted optional">{runDuration(run)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
