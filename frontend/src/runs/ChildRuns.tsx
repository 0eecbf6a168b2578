import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { pagesOf } from "../api/queries";
import type { RunStatus, Schemas } from "../api/types";
import { Button, Loaded, LoadMore, STATUSES, StatusIcon } from "../ui";
import { runDuration } from "./describe";

export function useChildRuns(runId: string, visit: number | undefined, status = "") {
  return useInfiniteQuery({
    ...pagesOf<Schemas["ChildRuns"]>(["runs", runId], `runs/${runId}/children`, { visit: String(visit), status }),
    select: ({ pages }) => ({
      runs: pages.flatMap((page) => page.results),
      counts: (Object.keys(STATUSES) as RunStatus[]).flatMap((each) => {
        const count = pages[0]?.counts[each];
        return count ? [{ status: each, text: `${count.toLocaleString()} ${each}` }] : [];
      }),
    }),
  });
}

export function ChildRuns({ runId, visit }: { runId: string; visit: number | undefined }) {
  const [wanted, setWanted] = useState("");
  const list = useChildRuns(runId, visit, wanted);
  return (
    <section className="run-section" aria-label="Child runs">
      <h3 className="section-title">Child runs</h3>
      <Loaded query={list}>
        {({ runs, counts }) => (
          <>
            {(counts.length > 1 || wanted) && (
              <div className="child-counts row">
                {[{ status: "", text: "All" }, ...counts].map(({ status, text }) => (
                  <Button key={status} aria-pressed={status === wanted} onClick={() => setWanted(status)}>
                    {text}
                  </Button>
                ))}
              </div>
            )}
            {!runs.length && <p className="muted">None has started.</p>}
            <div className="child-list">
              {runs.map((run) => (
                <Link key={run.id} href={`/runs/${run.id}`} className="visit-row row" title={run.error ?? undefined}>
                  <StatusIcon status={run.status} />
                  <span className="grow truncate">{run.title || run.workflow_name}</span>
                  <span className="muted">{runDuration(run)}</span>
                </Link>
              ))}
              <LoadMore list={list} />
            </div>
          </>
        )}
      </Loaded>
    </section>
  );
}
