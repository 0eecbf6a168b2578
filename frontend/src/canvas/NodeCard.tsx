/** How each shape of node is drawn. */
import { Handle, NodeResizeControl, Position, useUpdateNodeInternals, type NodeProps } from "@xyflow/react";
import { Pin, TriangleAlert } from "lucide-react";
import { memo, useEffect, useRef, type ComponentType, type ReactNode } from "react";
import { LEAST_SIZE, type Size } from "../graph/geometry";
import { DEFAULT_PORT, ERROR_PORT, ITEM_PORT } from "../graph/nodes";
import { humanize, StatusIcon, STATUSES, type Tone } from "../ui";
import { KindIcon } from "./KindIcon";
import type { CardData, Difference, FlowNode } from "./flow";
import { handleId } from "./handles";

type CardProps = Pick<NodeProps<FlowNode>, "id" | "data" | "isConnectable">;

export const DIFFERENCE_TONES: Record<Difference, Tone> = { added: "success", removed: "danger", changed: "info" };

function Outlet({ port, data, isConnectable }: CardProps & { port: string }) {
  return (
    <Handle
      type="source"
      position={Position.Right}
      id={handleId(port)}
      data-port={port}
      isConnectable={isConnectable && data.ports.includes(port)}
    />
  );
}

function Head(props: CardProps) {
  const { title, summary, icon, hasInlet, ports, rows } = props.data;
  return (
    <div className="node-head">
      {hasInlet && <Handle type="target" position={Position.Left} isConnectable={props.isConnectable} />}
      <KindIcon name={icon} />
      <div className="grow">
        <div className="node-title truncate" title={title}>
          {title}
        </div>
        {summary && (
          <div className="node-summary truncate" title={summary}>
            {summary}
          </div>
        )}
      </div>
      {ports.includes(DEFAULT_PORT) && !rows.includes(DEFAULT_PORT) && <Outlet {...props} port={DEFAULT_PORT} />}
    </div>
  );
}

function Ports(props: CardProps) {
  const { ports, rows, missingPorts } = props.data;
  const listed = [...rows, ...missingPorts];
  return (
    <>
      {listed.length > 0 && (
        <div className="node-ports">
          {listed.map((port) => (
            <div key={port} className="node-port" data-missing={!ports.includes(port)}>
              <span className="truncate">{port || "unnamed"}</span>
              <Outlet {...props} port={port} />
            </div>
          ))}
        </div>
      )}
      {props.isConnectable && ports.includes(ERROR_PORT) && !rows.includes(ERROR_PORT) && (
        <div className="node-port node-spare-port">
          on error
          <Outlet {...props} port={ERROR_PORT} />
        </div>
      )}
    </>
  );
}

function Marks({ data: { status, visits = 0, problems, difference, isPinned } }: { data: CardData }) {
  if (!status && !problems && !difference && !isPinned) return null;
  return (
    <div className="node-marks">
      {isPinned && (
        <span className="node-mark" data-tone="info" role="img" aria-label="Pinned" title="Tests use its pinned output">
          <Pin className="toned" />
        </span>
      )}
      {difference && (
        <span className="node-mark node-difference toned" data-tone={DIFFERENCE_TONES[difference]}>
          {humanize(difference)}
        </span>
      )}
      {status && (
        <span className="node-mark">
          <StatusIcon status={status} />
          {visits > 1 && `×${visits}`}
        </span>
      )}
      {problems && (
        <span
          className="node-mark"
          data-tone="warning"
          role="img"
          aria-label={problems.join(" ")}
          title={problems.join("\n")}
        >
          <TriangleAlert className="toned" />
        </span>
      )}
    </div>
  );
}

function Frame({ data, shape, children }: CardProps & { shape: string; children: ReactNode }) {
  const { status, difference } = data;
  const tone = status ? STATUSES[status].tone : difference && DIFFERENCE_TONES[difference];
  return (
    <div className="node" data-shape={shape} data-status={status} data-difference={difference} data-tone={tone}>
      {children}
      <Marks data={data} />
    </div>
  );
}

/** A container's handles move with its size, so React Flow measures them, and must be told when they change. */
function useRemeasuring(id: string, handles: string) {
  const remeasure = useUpdateNodeInternals();
  const measured = useRef(handles);
  useEffect(() => {
    if (measured.current !== handles) remeasure(id);
    measured.current = handles;
  }, [id, handles, remeasure]);
}

function Resizer({ least }: { least: Size }) {
  return (
    <NodeResizeControl className="node-resizer" minWidth={least.width} minHeight={least.height} autoScale={false} />
  );
}

const Card = (props: CardProps) => (
  <Frame {...props} shape="node">
    <Head {...props} />
    <Ports {...props} />
  </Frame>
);

function Container(props: CardProps) {
  const { ports, rows, missingPorts } = props.data;
  useRemeasuring(props.id, [...ports, "", ...rows, "", ...missingPorts].join("\n"));
  return (
    <Frame {...props} shape="container">
      <Head {...props} />
      <div className="node-port node-item-port">
        {ITEM_PORT}
        <Outlet {...props} port={ITEM_PORT} />
      </div>
      <Ports {...props} />
      {props.isConnectable && <Resizer least={LEAST_SIZE.container} />}
    </Frame>
  );
}

const Note = (props: CardProps) => (
  <Frame {...props} shape="note">
    <p className="note-text">{props.data.summary || <span className="muted">An empty note</span>}</p>
    {props.isConnectable && <Resizer least={LEAST_SIZE.note} />}
  </Frame>
);

/** React Flow also passes the position, which its wrapper applies: a move need not redraw the card. */
const steady = (shape: ComponentType<CardProps>) =>
  memo(shape, (one, other) => one.data === other.data && one.isConnectable === other.isConnectable);

export const NODE_TYPES = { node: steady(Card), container: steady(Container), note: steady(Note) };
