import { Position, type NodeHandle } from "@xyflow/react";
import { HEAD_HEIGHT, NODE_WIDTH, PORT_HEIGHT, PORTS_MARGIN, type Size } from "../graph/geometry";
import { DEFAULT_PORT, ERROR_PORT } from "../graph/nodes";

// These follow canvas.css.
const HANDLE_SIZE = 10;
const BORDER = 1;

export type CardPorts = {
  hasInlet: boolean;
  ports: string[];
  /** The ports that get a labelled row. */
  rows: string[];
  /** Ports that only edges name. They are drawn so that those edges can be seen and deleted. */
  missingPorts: string[];
};

/** React Flow takes an empty handle id for none, and a port's name is empty while it is being typed. */
export const handleId = (port: string) => `port:${encodeURIComponent(port)}`;
export const portOfHandle = (handle: string) => decodeURIComponent(handle.slice("port:".length));

const around = (x: number, y: number) => ({
  x: x - HANDLE_SIZE / 2,
  y: y - HANDLE_SIZE / 2,
  width: HANDLE_SIZE,
  height: HANDLE_SIZE,
});
const outlet = (port: string, y: number): NodeHandle => ({
  ...around(NODE_WIDTH - BORDER, y),
  id: handleId(port),
  type: "source",
  position: Position.Right,
});

/** What React Flow would measure on a card. Given this, it can draw the card's edges without drawing the card. */
export function cardMeasures({ hasInlet, ports, rows, missingPorts }: CardPorts) {
  const listed = [...rows, ...missingPorts];
  const height = HEAD_HEIGHT + (listed.length && PORTS_MARGIN + listed.length * PORT_HEIGHT);
  const isUnlisted = (port: string) => ports.includes(port) && !rows.includes(port);
  const handles = listed.map((port, at) =>
    outlet(port, HEAD_HEIGHT + (PORTS_MARGIN - BORDER) / 2 + (at + 0.5) * PORT_HEIGHT),
  );
  if (isUnlisted(DEFAULT_PORT)) handles.push(outlet(DEFAULT_PORT, HEAD_HEIGHT / 2));
  if (isUnlisted(ERROR_PORT)) handles.push(outlet(ERROR_PORT, height - BORDER + PORT_HEIGHT / 2));
  if (hasInlet) handles.push({ ...around(BORDER, HEAD_HEIGHT / 2), type: "target", position: Position.Left });
  return { handles, measured: { width: NODE_WIDTH, height } satisfies Size };
}
