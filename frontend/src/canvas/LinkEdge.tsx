import { BaseEdge, getBezierPath, getSmoothStepPath, type EdgeProps } from "@xyflow/react";

const LOOP_CLEARANCE = 90;

/** A curve forwards; an edge that leads back goes round, not through, the nodes between. */
export function LinkEdge(props: EdgeProps) {
  const { sourceX, sourceY, targetX, targetY } = props;
  const centerY =
    Math.abs(sourceY - targetY) < 1.5 * LOOP_CLEARANCE ? Math.max(sourceY, targetY) + LOOP_CLEARANCE : undefined;
  const [path] = targetX >= sourceX ? getBezierPath(props) : getSmoothStepPath({ ...props, centerY, borderRadius: 14 });
  return <BaseEdge path={path} />;
}
