import "./runs.css";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Ban, RotateCw } from "lucide-react";
import { useMemo, useState } from "react";
import { Link, useParams } from "wouter";
import { api } from "../api/client";
import { useKinds, useMay, type Kinds } from "../api/queries";
import type { Run, Schemas } from "../api/types";
import { Canvas } from "../canvas/Canvas";
import { withPositions } from "../graph/layout";
import { nodeTitle } from "../graph/nodes";
import { Badge, Button, Dialog, Loaded, PageHeader, StatusBadge, toastError } from "../ui";
import { versionLabel } from "./describe";
import { NodeVisits } from "./NodeVisits";
import { runMarks, visitsOf } from "./progress";
import { RunOverview } from "./RunOverview";
import { useProgress } from "./useProgress";

export default function RunPage() {
  const { id } = useParams<{ id: string }>();
  const run = useQuery({ queryKey: ["runs", id], queryFn: () => api.get<Run>(`runs/${id}/`) });
  const kinds = useKinds();
  return (
    <Loaded query={run}>
      {(loaded) => (
        <>
          <RunHeader run={loaded} />
          <Loaded query={kinds}>{(known) => <RunVersion key={id} run={loaded} kinds={known} />}</Loaded>
        </>
      )}
    </Loaded>
  );
}

function RunHeader({ run }: { run: Run }) {
  const queryClient = useQueryClient();
  const mayDesign = useMay("design");
  const [isConfirming, setConfirming] = useState(false);
  const control = useMutation({
    mutationFn: (action: "cancel" | "retry") => api.post(`runs/${run.id}/${action}/`),
    onError: toastError,
    onSettled: () => {
      setConfirming(false);
      return queryClient.invalidateQueries({ queryKey: ["runs"] });
    },
  });
  return (
    <>
      <PageHeader
        title={run.workflow_name}
        parent={{ href: "/runs", label: "Runs" }}
        heading={
          <>
            <h1>{run.workflow_name}</h1>
            <Badge tone={run.is_test ? "info" : "neutral"}>{versionLabel(run)}</Badge>
            <span className="row" role="status" aria-label="Run status">
              <StatusBadge status={run.status} />
            </span>
          </>
        }
        actions={
          <>
            {mayDesign && ["queued", "running", "waiting"].includes(run.status) && (
              <Button icon={Ban} onClick={() => setConfirming(true)}>
                Cancel run
              </Button>
            )}
            <Link href={`/workflows/${run.workflow}`} className="button">
              Open workflow
            </Link>
            {mayDesign && run.status === "failed" && (
              <Button
                variant="primary"
                icon={RotateCw}
                busy={control.isPending}
                onClick={() => control.mutate("retry")}
              >
                Retry
              </Button>
            )}
          </>
        }
      />
      {isConfirming && (
        <Dialog
          title="Cancel this run?"
          description="Its open reviews close, and it cannot be continued."
          onClose={() => setConfirming(false)}
        >
          <div className="dialog-actions">
            <Button onClick={() => setConfirming(false)}>Keep it going</Button>
            <Button variant="danger" busy={control.isPending} onClick={() => control.mutate("cancel")}>
              Cancel run
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function RunVersion({ run, kinds }: { run: Run; kinds: Kinds }) {
  const version = useQuery({
    queryKey: ["versions", run.version, "laid-out"],
    queryFn: async () => withPositions((await api.get<Schemas["Version"]>(`versions/${run.version}/`)).document, kinds),
    staleTime: Infinity,
  });
  return <Loaded query={version}>{(document) => <LiveRun run={run} kinds={kinds} document={document} />}</Loaded>;
}

function LiveRun({ run, kinds, document }: { run: Run; kinds: Kinds; document: Schemas["Document"] }) {
  const progress = useProgress(run.id);
  const [selectedId, select] = useState<string>();
  const visits = useMemo(() => visitsOf(progress), [progress]);
  const marks = useMemo(() => runMarks(visits, document), [visits, document]);
  const titles = useMemo(
    () => new Map(document.nodes.map((node) => [node.id, nodeTitle(node, kinds.get(node.kind))])),
    [document, kinds],
  );
  return (
    <div className="workbench">
      <div className="workbench-canvas run-canvas">
        <ReactFlowProvider>
          <Canvas document={document} kinds={kinds} marks={marks} selectedId={selectedId} onSelect={select} />
        </ReactFlowProvider>
      </div>
      <aside className="side-panel" aria-label="Run details">
        {selectedId ? (
          <NodeVisits
            key={selectedId}
            runId={run.id}
            title={titles.get(selectedId) ?? selectedId}
            visits={visits.filter(({ node }) => node === selectedId)}
            onClose={() => select(undefined)}
          />
        ) : (
          <RunOverview run={run} visits={visits} titles={titles} onSelect={select} />
        )}
      </aside>
    </div>
  );
}
