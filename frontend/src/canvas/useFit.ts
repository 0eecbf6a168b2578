import { getViewportForBounds, useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useCallback } from "react";
import { around, type Box } from "../graph/geometry";

const PADDING = "36px";
export const LEAST_ZOOM = 0.05;

/**
 * Gives the function that fits boxes to the window. It acts at once: React Flow's `fitView` waits for a frame,
 * so the canvas could move between the start of the next gesture and its end.
 */
export function useFit() {
  const [flow, { viewportStore }] = [useReactFlow(), useReactFlowStoreApi()];
  return useCallback(
    (boxes: Box[]) => {
      if (!boxes.length) return;
      const { width, height } = viewportStore.getState();
      void flow.setViewport(getViewportForBounds(around(boxes), width, height, LEAST_ZOOM, 1, PADDING));
    },
    [flow, viewportStore],
  );
}
