import "@xyflow/react/base.css";
import "./canvas.css";
import {
  Background,
  Panel,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type Edge,
  type ReactFlowProps,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { memo, useCallback, useLayoutEffect, useState } from "react";
import type { Kinds } from "../api/queries";
import type { WorkflowDocument } from "../api/types";
import { updateNode, type Edit } from "../graph/edits";
import { boxesOf, type Box } from "../graph/geometry";
import { moveNodes } from "../graph/placing";
import { IconButton } from "../ui";
import { flowEdges, flowNodes, type FlowNode, type Marks } from "./flow";
import { LinkEdge } from "./LinkEdge";
import { NODE_TYPES } from "./NodeCard";
import { LEAST_ZOOM, useFit } from "./useFit";

const EDGE_TYPES = { link: LinkEdge };
const READABLE_NODES = 40;
/** Beyond this, only what is in sight is drawn, so Tab reaches no further. */
const MOST_DRAWN_OUT_OF_SIGHT = 100;
const NONE: never[] = [];
const OPENING_REACH = { x: 1100, y: 500 };

export type Handler<Name extends keyof ReactFlowProps> = NonNullable<ReactFlowProps<FlowNode>[Name]>;
export type SelectionChange = { id: string; selected: boolean };

export interface GraphProps extends Omit<ReactFlowProps<FlowNode>, "onSelect"> {
  /** Every node must have a position: see `withPositions`. */
  document: WorkflowDocument;
  kinds: Kinds;
  marks: Marks;
  /** Ids of nodes and edges. */
  selection: ReadonlySet<string>;
  onSelect: (changes: SelectionChange[]) => void;
  /** Without it the canvas is read-only. */
  onEdit?: (edit: Edit) => void;
}

/** A workflow too large to read as a whole opens at its start. */
function openingView(document: WorkflowDocument, kinds: Kinds) {
  const boxes = boxesOf(document, kinds);
  const start = boxes.get(document.nodes.find(({ kind }) => kind === "start")?.id ?? "");
  const all = [...boxes.values()];
  if (!start || all.length <= READABLE_NODES) return all;
  return all.filter(({ x, y }) => Math.abs(x - start.x) < OPENING_REACH.x && Math.abs(y - start.y) < OPENING_REACH.y);
}

/** False until the canvas has a size and its opening view. Nothing is drawn before, so nothing jumps. */
function useOpening(document: WorkflowDocument, kinds: Kinds) {
  const [boxes, setBoxes] = useState<Box[] | undefined>(() => openingView(document, kinds));
  const [{ viewportInitialized }, fit] = [useReactFlow(), useFit()];
  const hasSize = useViewportStore(({ width }) => width > 0);
  useLayoutEffect(() => {
    if (!boxes || !viewportInitialized || !hasSize) return;
    fit(boxes);
    // oxlint-disable-next-line react/set-state-in-effect -- the nodes must follow the view, before anything is painted
    setBoxes(undefined);
  }, [boxes, viewportInitialized, hasSize, fit]);
  return !boxes;
}

/** Or the browser would drag the selected text instead of an edge, and copy it instead of a node. */
const unselectText = () => getSelection()?.removeAllRanges();

/**
 * Draws a document, inside a `ReactFlowProvider`. A drag in progress lives only in this component's
 * state, and becomes one edit when it ends.
 */
export function Graph({ document, kinds, marks, selection, onSelect, onEdit, children, ...rest }: GraphProps) {
  const [nodes, setNodes] = useState<FlowNode[]>([]);
  const [edges, setEdges] = useState<Edge[]>([]);
  const isOpen = useOpening(document, kinds);
  const [drawn, setDrawn] = useState<Partial<GraphProps>>({});
  if (drawn.document !== document || drawn.marks !== marks || drawn.selection !== selection) {
    setDrawn({ document, marks, selection });
    setNodes(flowNodes(document, kinds, marks, nodes, selection));
    setEdges(flowEdges(document, marks, edges, selection));
  }

  const onEdgesChange = useCallback<Handler<"onEdgesChange">>(
    (changes) => onSelect([...changes].filter((change) => change.type === "select")),
    [onSelect],
  );
  const onNodesChange = useCallback<Handler<"onNodesChange">>(
    (changes) => {
      setNodes((current) => changes.applyTo(current));
      const all = [...changes];
      const picked = all.filter((change) => change.type === "select");
      if (picked.length) onSelect(picked);
      const moved = all.flatMap((change) =>
        change.type === "position" && change.position && !change.dragging
          ? [[change.id, change.position] as const]
          : [],
      );
      if (moved.length) onEdit?.(moveNodes(kinds, new Map(moved)));
      for (const change of all)
        if (change.type === "dimensions" && change.resizing === false)
          onEdit?.(updateNode(change.id, { size: change.dimensions }));
    },
    [kinds, onSelect, onEdit],
  );

  return (
    <ReactFlow
      nodes={isOpen ? nodes : NONE}
      edges={isOpen ? edges : NONE}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      nodesDraggable={Boolean(onEdit)}
      nodesConnectable={Boolean(onEdit)}
      deleteKeyCode={null}
      connectionRadius={30}
      minZoom={LEAST_ZOOM}
      maxZoom={1.75}
      onlyRenderVisibleElements={nodes.length > MOST_DRAWN_OUT_OF_SIGHT}
      panOnScroll
      onPointerDownCapture={unselectText}
      {...rest}
    >
      <Background gap={20} size={1.5} />
      <ZoomControls boxes={boxesOf(document, kinds)} />
      {children}
    </ReactFlow>
  );
}

const ZoomControls = memo(function ZoomControls({ boxes }: { boxes: ReadonlyMap<string, Box> }) {
  const [flow, fit] = [useReactFlow(), useFit()];
  return (
    <Panel position="bottom-left" className="card zoom-controls">
      <IconButton icon={Minus} label="Zoom out" onClick={() => flow.zoomOut()} />
      <IconButton icon={Plus} label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton icon={Maximize} label="Fit to the window" onClick={() => fit([...boxes.values()])} />
    </Panel>
  );
});
