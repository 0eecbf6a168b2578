import { ReactFlowProvider } from "@xyflow/react";
import { History } from "lucide-react";
import { useCallback, useDeferredValue, useMemo, useState } from "react";
import { useSearchParams } from "wouter";
import type { Kinds } from "../api/queries";
import type { Schemas, WorkflowDocument } from "../api/types";
import { Canvas } from "../canvas/Canvas";
import { nodeTitle } from "../graph/nodes";
import { Notice } from "../ui";
import { titleIn, type Titles } from "./describe";
import { heldJoins } from "./joins";
import { runMarks } from "./marks";
import { NodeVisits } from "./NodeVisits";
import { Pending } from "./Pending";
import { PerItemNotice } from "./PerItemNotice";
import { detail, hasStopped, rewind, visitKey, visitsOf, type Progress, type Visit } from "./progress";
import { RunOverview } from "./RunOverview";
import { Timeline } from "./Timeline";

interface DebuggerProps {
  run: Schemas["RunOutline"];
  kinds: Kinds;
  document: WorkflowDocument;
  progress: Progress;
}

/** Nodes that would have the same name are told apart by their ids. */
function titlesOf({ nodes }: WorkflowDocument, kinds: Kinds): Titles {
  const named = nodes.map((node) => [node.id, nodeTitle(node, kinds.get(node.kind))] as const);
  const counts = new Map<string, number>();
  for (const [, title] of named) counts.set(title, (counts.get(title) ?? 0) + 1);
  return new Map(named.map(([id, title]) => [id, counts.get(title) === 1 ? title : `${title} (${id})`]));
}

/** An answer makes no event, so a node that works on after one would seem to be waiting still. */
function withAnswers(visits: Visit[], run: Schemas["RunOutline"]): Visit[] {
  if (run.status !== "running") return visits;
  const open = new Set<unknown>(run.open_waits.map(({ id }) => id));
  const isAnswered = ({ status, wait, history }: Visit) =>
    status === "waiting" &&
    wait &&
    wait.seq <= run.last_seq &&
    !history.some((event) => open.has(detail(event, "wait")));
  return visits.map((visit) => (isAnswered(visit) ? { ...visit, status: "running" } : visit));
}

/** The address may name a node and a visit to begin with, as the link from a child run does. */
function useSelection() {
  const [params] = useSearchParams();
  const [selected, setSelected] = useState<{ node: string; key?: string } | undefined>(() => {
    const node = params.get("node");
    return node ? { node, key: visitKey({ node, visit: Number(params.get("visit")) }) } : undefined;
  });
  const select = useCallback(
    (node: string | undefined, key?: string) =>
      // The canvas reports a selection that was made elsewhere, too, and knows no visit.
      setSelected((before) => (before?.node === node && !key ? before : node ? { node, key } : undefined)),
    [],
  );
  return [selected, select] as const;
}

export function Debugger({ run, kinds, document, progress }: DebuggerProps) {
  const [selected, select] = useSelection();
  const [at, scrub] = useState<number>();
  const past = progress.supersteps[useDeferredValue(at) ?? -1];
  const pastSeq = past?.lastSeq;
  const shown = useMemo(() => (pastSeq ? rewind(progress, pastSeq) : progress), [progress, pastSeq]);
  const visits = useMemo(() => (pastSeq ? visitsOf(shown) : withAnswers(visitsOf(shown), run)), [shown, pastSeq, run]);
  const titles = useMemo(() => titlesOf(document, kinds), [document, kinds]);
  const joins = useMemo(() => {
    const ids = document.nodes.filter((node) => kinds.get(node.kind)?.inlet === "join").map(({ id }) => id);
    return hasStopped(shown.status) || shown.status === "succeeded" ? [] : heldJoins(shown, document, new Set(ids));
  }, [shown, document, kinds]);
  const marks = useMemo(() => {
    const { nodes, edges } = runMarks(visits, document);
    const holding = joins.map(({ node }) => [node, { ...nodes.get(node), status: "waiting" }] as const);
    return { nodes: new Map([...nodes, ...holding]), edges };
  }, [visits, joins, document]);

  const hasMoved = useMemo(() => progress.events.some(({ type }) => type === "version_changed"), [progress.events]);

  function nodePanel(id: string, key: string | undefined) {
    const own = visits.filter(({ node }) => node === id);
    const holding = joins.filter(({ node }) => node === id);
    const container = document.nodes.find((node) => node.id === id)?.parent;
    const isWaiting = holding.length > 0 || own.some(({ status }) => status === "waiting");
    return (
      <NodeVisits
        key={`${id} ${key}`}
        runId={run.id}
        title={titleIn(titles, id)}
        visits={own}
        initialKey={key}
        onClose={() => select(undefined)}
      >
        {container && container !== run.scope ? (
          <PerItemNotice onShowItems={() => select(container)} />
        ) : run.scope && !container && id !== run.scope ? (
          <Notice>This node belongs to the parent run.</Notice>
        ) : (
          isWaiting && (
            <Pending
              runId={run.id}
              visits={own}
              joins={holding}
              titles={titles}
              openWaits={run.open_waits}
              onSelect={select}
            />
          )
        )}
      </NodeVisits>
    );
  }

  return (
    <div className="workbench run-workbench">
      <div className="run-stage">
        <div className="workbench-canvas run-canvas">
          <ReactFlowProvider>
            <Canvas document={document} kinds={kinds} marks={marks} selectedId={selected?.node} onSelect={select} />
          </ReactFlowProvider>
        </div>
        <Timeline
          supersteps={progress.supersteps}
          titles={titles}
          at={at}
          onScrub={scrub}
          selectedKey={selected?.key}
          onSelect={select}
        />
      </div>
      <aside className="side-panel" aria-label="Run details">
        {past && (
          <p className="past-notice row">
            <History /> As it was after superstep {past.number}
          </p>
        )}
        {hasMoved && !selected && (
          <p className="muted">
            This run began on an earlier version. The canvas shows the one that it was retried on.
          </p>
        )}
        {selected ? (
          nodePanel(selected.node, selected.key)
        ) : (
          <RunOverview
            run={run}
            visits={visits}
            titles={titles}
            joins={joins}
            isPast={Boolean(past)}
            onSelect={select}
          />
        )}
      </aside>
    </div>
  );
}
