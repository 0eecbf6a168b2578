import { useReactFlow } from "@xyflow/react";
import type { NodeKind } from "../api/types";
import { addNode, connect, newNode } from "../graph/edits";
import { COLUMN_GAP, freeSpot, HEAD_HEIGHT, NODE_WIDTH, type Point } from "../graph/layout";
import { ERROR_PORT, portNames, portOf } from "../graph/nodes";
import { useEditor } from "./context";
import { useReveal } from "./useReveal";

export const KIND_DRAG_TYPE = "application/x-stepwell-kind";

export function useAddNode() {
  const { draft, kinds, select } = useEditor();
  const flow = useReactFlow();
  const reveal = useReveal();

  /** Centred on a point of the screen. */
  function addAt(kind: NodeKind, pointer: Point) {
    const { x, y } = flow.screenToFlowPosition(pointer);
    const node = newNode(draft.store.getState().document, kind, {
      x: Math.round(x - NODE_WIDTH / 2),
      y: Math.round(y - HEAD_HEIGHT / 2),
    });
    draft.edit(addNode(node));
    select(node.id);
  }

  /** To the right of a node (the newest, unless one is given), and connected to its first free port. */
  function addAfter(kind: NodeKind, previousId: string | undefined) {
    const { document } = draft.store.getState();
    const previous = document.nodes.find(({ id }) => id === previousId) ?? document.nodes.at(-1);
    const { x, y } = previous?.position ?? { x: 0, y: 0 };
    const node = newNode(document, kind, freeSpot(document.nodes, kinds, { x: x + NODE_WIDTH + COLUMN_GAP, y }));
    const isFree = (name: string) =>
      name !== ERROR_PORT && !document.edges?.some((edge) => edge.from === previous?.id && portOf(edge) === name);
    const port =
      previous && kind.inlet !== "none" ? portNames(previous, kinds.get(previous.kind)).find(isFree) : undefined;
    draft.edit((before) => {
      const added = addNode(node)(before);
      return previous && port !== undefined ? connect({ from: previous.id, port, to: node.id })(added) : added;
    });
    reveal(node.id);
  }

  return { addAt, addAfter };
}
