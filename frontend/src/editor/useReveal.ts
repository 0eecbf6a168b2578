import { useReactFlow } from "@xyflow/react";
import { HEAD_HEIGHT, NODE_WIDTH } from "../graph/layout";
import { useEditor } from "./context";

/** Selects a node and brings it to the middle of the canvas. */
export function useReveal() {
  const { draft, select } = useEditor();
  const flow = useReactFlow();
  return (id: string) => {
    const position = draft.store.getState().document.nodes.find((node) => node.id === id)?.position;
    if (!position) return;
    select(id);
    void flow.setCenter(position.x + NODE_WIDTH / 2, position.y + HEAD_HEIGHT / 2, {
      zoom: flow.getZoom(),
      duration: 200,
    });
  };
}
