import "@xyflow/react/base.css";
import "./canvas.css";
import { Background, Panel, ReactFlow, useReactFlow, type Edge, type ReactFlowProps } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import type { Kinds } from "../api/queries";
import type { WorkflowDocument } from "../api/types";
import { connect, moveNodes, remove, type Edit } from "../graph/edits";
import { IconButton } from "../ui";
import { flowEdges, flowNodes, portOfHandle, type FlowNode, type Marks } from "./flow";
import { LinkEdge } from "./LinkEdge";
import { NodeCard } from "./NodeCard";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { link: LinkEdge };
const FIT = { padding: "28px", maxZoom: 1 } as const;
const DELETE_KEYS = ["Delete", "Backspace"];

type Handler<Name extends keyof ReactFlowProps> = NonNullable<ReactFlowProps<FlowNode>[Name]>;

interface CanvasProps {
  /** Every node must have a position: see `withPositions`. */
  document: WorkflowDocument;
  kinds: Kinds;
  marks: Marks;
  /** The one selected node; undefined when there are none or several. */
  selectedId: string | undefined;
  onSelect: (id: string | undefined) => void;
  /** Without it the canvas is read-only. */
  onEdit?: (edit: Edit) => void;
}

function soleSelected(nodes: FlowNode[]) {
  const selected = nodes.filter((node) => node.selected);
  return selected.length === 1 ? selected[0]?.id : undefined;
}

function withSelection(nodes: FlowNode[], id: string | undefined) {
  if (soleSelected(nodes) === id) return nodes;
  return nodes.map((node) =>
    Boolean(node.selected) === (node.id === id) ? node : { ...node, selected: node.id === id },
  );
}

/**
 * Draws a document, inside a `ReactFlowProvider`. A drag in progress lives only in this component's
 * state, and becomes one edit when it ends.
 */
export function Canvas({ document, kinds, marks, selectedId, onSelect, onEdit }: CanvasProps) {
  const [nodes, setNodes] = useState<FlowNode[]>([]);
  const [edges, setEdges] = useState<Edge[]>([]);
  const [drawn, setDrawn] = useState<Partial<CanvasProps>>({});
  if (drawn.document !== document || drawn.marks !== marks || drawn.selectedId !== selectedId) {
    setDrawn({ document, marks, selectedId });
    const redrawn = flowNodes(document, kinds, marks, nodes);
    setNodes(drawn.selectedId === selectedId ? redrawn : withSelection(redrawn, selectedId));
    setEdges(flowEdges(document, marks, edges));
  }

  const pickedId = soleSelected(nodes);
  useEffect(() => onSelect(pickedId), [pickedId, onSelect]);

  const onNodesChange = useCallback<Handler<"onNodesChange">>(
    (changes) => {
      setNodes((current) => changes.applyTo(current));
      const moved = [...changes].flatMap((change) =>
        change.type === "position" && change.position && !change.dragging
          ? [[change.id, change.position] as const]
          : [],
      );
      if (moved.length) onEdit?.(moveNodes(new Map(moved)));
    },
    [onEdit],
  );
  const onEdgesChange = useCallback<Handler<"onEdgesChange">>(
    (changes) => setEdges((current) => changes.applyTo(current)),
    [],
  );
  const onConnect = useCallback<Handler<"onConnect">>(
    ({ source, sourceHandle, target }) => {
      if (sourceHandle) onEdit?.(connect({ from: source, port: portOfHandle(sourceHandle), to: target }));
    },
    [onEdit],
  );
  const onDelete = useCallback<Handler<"onDelete">>(
    (gone) =>
      onEdit?.(
        remove(
          gone.nodes.map(({ id }) => id),
          gone.edges.map(({ id }) => id),
        ),
      ),
    [onEdit],
  );

  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      onConnect={onConnect}
      onDelete={onDelete}
      nodesDraggable={Boolean(onEdit)}
      nodesConnectable={Boolean(onEdit)}
      deleteKeyCode={onEdit ? DELETE_KEYS : null}
      connectionRadius={36}
      minZoom={0.1}
      maxZoom={1.75}
      fitView
      fitViewOptions={FIT}
      panOnScroll
    >
      <Background gap={20} size={1.5} />
      <ZoomControls />
    </ReactFlow>
  );
}

function ZoomControls() {
  const flow = useReactFlow();
  return (
    <Panel position="bottom-left" className="card zoom-controls">
      <IconButton icon={Minus} label="Zoom out" onClick={() => flow.zoomOut()} />
      <IconButton icon={Plus} label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton icon={Maximize} label="Fit to the window" onClick={() => flow.fitView(FIT)} />
    </Panel>
  );
}
