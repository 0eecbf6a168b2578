import { Handle, Position, useUpdateNodeInternals, type NodeProps } from "@xyflow/react";
import { TriangleAlert } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import { DEFAULT_PORT } from "../graph/nodes";
import { StatusIcon, STATUSES } from "../ui";
import { KindIcon } from "./KindIcon";
import { handleId, type FlowNode } from "./flow";

export const NodeCard = memo(function NodeCard({ id, data, isConnectable }: NodeProps<FlowNode>) {
  const { title, summary, icon, hasInlet, ports, missingPorts, status, visits = 0, problems } = data;
  const allPorts = [...ports, ...missingPorts];
  const isPlain = ports.length === 1 && ports[0] === DEFAULT_PORT && !missingPorts.length;
  useRemeasuring(id, [hasInlet, ...allPorts].join("\n"));

  const outlet = (port: string) => (
    <Handle
      type="source"
      position={Position.Right}
      id={handleId(port)}
      data-port={port}
      isConnectable={isConnectable && ports.includes(port)}
    />
  );
  return (
    <div className="node" data-status={status} data-tone={status && STATUSES[status].tone}>
      <div className="node-head">
        {hasInlet && <Handle type="target" position={Position.Left} isConnectable={isConnectable} />}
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
        {isPlain && outlet(DEFAULT_PORT)}
      </div>
      {!isPlain && allPorts.length > 0 && (
        <div className="node-ports">
          {allPorts.map((port) => (
            <div key={port} className="node-port" data-missing={!ports.includes(port)}>
              <span className="truncate">{port || "unnamed"}</span>
              {outlet(port)}
            </div>
          ))}
        </div>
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
});

/** React Flow measures handles once, and must be told when they change. */
function useRemeasuring(id: string, handles: string) {
  const remeasure = useUpdateNodeInternals();
  const measured = useRef(handles);
  useEffect(() => {
    if (measured.current !== handles) remeasure(id);
    measured.current = handles;
  }, [id, handles, remeasure]);
}
