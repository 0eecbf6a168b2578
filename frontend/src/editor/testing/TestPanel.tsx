/** A test beside the draft that it runs: its progress on the canvas, its data, and its reviews. */
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { Link } from "wouter";
import { api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { nodeTitle } from "../../graph/nodes";
import { ReviewPane } from "../../inbox/review/ReviewPane";
import type { Summary } from "../../inbox/words";
import { titleIn } from "../../runs/describe";
import { runMarks } from "../../runs/marks";
import { NodeVisits } from "../../runs/NodeVisits";
import { PerItemNotice } from "../../runs/PerItemNotice";
import { visitsOf } from "../../runs/progress";
import { RunOverview } from "../../runs/RunOverview";
import { useProgress } from "../../runs/useProgress";
import { Button, Loaded, StatusBadge, toastError } from "../../ui";
import { useCommands } from "../commands";
import { useDraft, useEditor, useSelectedNode } from "../context";

/** It goes on following the run while it is hidden, since the canvas shows that too. */
export default function TestPanel({ runId, isShown }: { runId: string; isShown: boolean }) {
  const { draft, view } = useEditor();
  const progress = useProgress(runId);
  const visits = useMemo(() => visitsOf(progress), [progress]);
  useEffect(() => {
    const marks = runMarks(visits, draft.store.getState().document);
    view.setState(({ test }) => (test?.runId === runId ? { test: { runId, marks } } : {}));
  }, [visits, runId, draft, view]);
  return isShown && <Test runId={runId} visits={visits} />;
}

function Test({ runId, visits }: { runId: string; visits: ReturnType<typeof visitsOf> }) {
  const { draft, kinds } = useEditor();
  const { select } = useCommands();
  const selected = useSelectedNode();
  const nodes = useDraft((state) => state.document.nodes);
  const titles = useMemo(
    () => new Map(nodes.map((node) => [node.id, nodeTitle(node, kinds.get(node.kind))])),
    [nodes, kinds],
  );
  const run = useQuery({
    queryKey: ["runs", runId, "outline"],
    queryFn: () => api.get<Schemas["RunOutline"]>(`runs/${runId}/outline/`),
  });
  // By workflow and time, since the reviews of a For each belong to its items' runs.
  const filters = { status: "open", workflow: draft.id, since: run.data?.created_at ?? "" };
  const reviews = useQuery({
    queryKey: ["reviews", "of-a-test", filters],
    queryFn: () => api.get<{ results: Summary[] }>(`reviews/?${new URLSearchParams(filters)}`),
    enabled: Boolean(run.data),
  });
  const review = reviews.data?.results.findLast(({ is_test }) => is_test);
  const own = visits.filter(({ node }) => node === selected?.id);
  const container = own.length ? undefined : selected?.parent; // a node that is run alone has visits of its own
  return (
    <Loaded query={run}>
      {(outline) => (
        <>
          <div className="row">
            <span className="row grow" role="status" aria-label="Run status">
              <StatusBadge status={outline.status} />
            </span>
            {!outline.finished_at && (
              <Button variant="quiet" onClick={() => api.post(`runs/${runId}/cancel/`).catch(toastError)}>
                Stop
              </Button>
            )}
            <Link href={`/runs/${runId}`}>Open in the run view</Link>
          </div>
          {review && (
            <div key={review.id} className="test-review">
              <ReviewPane id={review.id} listHref="/inbox" nextHref={undefined} />
            </div>
          )}
          {selected ? (
            <NodeVisits
              key={selected.id}
              runId={runId}
              title={titleIn(titles, selected.id)}
              visits={own}
              onClose={() => select()}
            >
              {container && <PerItemNotice onShowItems={() => select(container)} />}
            </NodeVisits>
          ) : (
            <RunOverview run={outline} visits={visits} titles={titles} onSelect={(id) => select(id)} />
          )}
        </>
      )}
    </Loaded>
  );
}
