import { useMutation } from "@tanstack/react-query";
import { Ban, CornerLeftUp, RotateCw } from "lucide-react";
import { Fragment, useState } from "react";
import { Link } from "wouter";
import { api, ApiError } from "../api/client";
import { useMay } from "../api/queries";
import { refetch } from "../api/queryClient";
import type { Problem, Schemas } from "../api/types";
import { Badge, Button, Confirm, Dialog, Notice, PageHeader, StatusBadge, toastError } from "../ui";
import { versionLabel } from "./describe";

type Outline = Schemas["RunOutline"];

const CANCELLING = "Calls in flight are stopped, its child runs and open reviews close, and it cannot be continued.";
const CANCELLING_A_CHILD = "Unless its parent handles failures, that fails too, and Retry cannot get past this run.";

const placeIn = ({ id, node, visit }: Schemas["Ancestor"]) =>
  `/runs/${id}?${new URLSearchParams({ node, visit: String(visit) })}`;

export function RunHeader({ run }: { run: Outline }) {
  const mayDesign = useMay("design");
  const title = run.title || run.workflow_name;
  const [root, parent] = [run.ancestors[0], run.ancestors.at(-1)];
  return (
    <PageHeader
      title={title}
      parent={{ href: "/runs", label: "Runs" }}
      heading={
        <>
          {run.ancestors.map((ancestor) => (
            <Fragment key={ancestor.id}>
              <Link href={placeIn(ancestor)}>{ancestor.title}</Link>
              <span className="muted" aria-hidden>
                /
              </span>
            </Fragment>
          ))}
          <h1 className="run-title truncate">{title}</h1>
          {run.title && !run.scope && <span className="run-title muted truncate">{run.workflow_name}</span>}
          <Badge tone={run.is_test ? "info" : "neutral"}>{versionLabel(run)}</Badge>
          <span className="row" role="status" aria-label="Run status">
            <StatusBadge status={run.status} />
          </span>
        </>
      }
      actions={
        <>
          {parent && (
            <Link href={placeIn(parent)} className="button">
              <CornerLeftUp />
              Parent run
            </Link>
          )}
          {mayDesign && ["queued", "running", "waiting"].includes(run.status) && <Cancel run={run} />}
          <Link href={`/workflows/${run.workflow}`} className="button">
            Open workflow
          </Link>
          {mayDesign && run.status === "failed" && !root && <Retry run={run} />}
        </>
      }
    />
  );
}

const control = (run: Outline, action: "cancel" | "retry", body?: { newest: boolean }) =>
  api.post(`runs/${run.id}/${action}/`, body).finally(() => refetch("runs"));

const problemsIn = (error: Error | null) =>
  error instanceof ApiError && Array.isArray(error.body.problems) ? (error.body.problems as Problem[]) : [];

function Cancel({ run }: { run: Outline }) {
  const [isConfirming, setConfirming] = useState(false);
  return (
    <>
      <Button icon={Ban} onClick={() => setConfirming(true)}>
        Cancel run
      </Button>
      {isConfirming && (
        <Confirm
          title="Cancel this run?"
          description={run.parent ? `${CANCELLING} ${CANCELLING_A_CHILD}` : CANCELLING}
          action="Cancel run"
          onConfirm={() => control(run, "cancel")}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}

function Retry({ run }: { run: Outline }) {
  const retry = useMutation({
    mutationFn: (body: { newest: boolean }) => control(run, "retry", body),
    onError: (error) => problemsIn(error).length || toastError(error),
  });
  const problems = problemsIn(retry.error);
  const newest = run.is_test ? "the current draft" : "the newest version";
  const button = (label: string, isNewest: boolean) => (
    <Button
      variant={isNewest === run.has_newer_version ? "primary" : "secondary"}
      icon={RotateCw}
      title="Goes on from the node that failed. Earlier work is not repeated."
      disabled={retry.isPending}
      busy={retry.isPending && retry.variables.newest === isNewest}
      onClick={() => retry.mutate({ newest: isNewest })}
    >
      {label}
    </Button>
  );
  return (
    <>
      {button("Retry", false)}
      {run.has_newer_version && button(`Retry on ${newest}`, true)}
      {problems.length > 0 && (
        <Dialog
          title={`This run cannot go on in ${newest}`}
          description="The run is unchanged. Retry it as it was, change the workflow again, or start a new run."
          onClose={retry.reset}
        >
          {problems.map(({ node, message }) => (
            <Notice key={`${node} ${message}`} tone="warning">
              {node && <strong>{node}: </strong>}
              {message}
            </Notice>
          ))}
          <div className="dialog-actions">
            <Button onClick={retry.reset}>Leave it</Button>
            {button("Retry as it was", false)}
          </div>
        </Dialog>
      )}
    </>
  );
}
