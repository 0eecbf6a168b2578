/** What a designer can do to the graph, whether by pointer, button or key. */
import { useReactFlow, type ReactFlowInstance } from "@xyflow/react";
import { useMemo } from "react";
import { flushSync } from "react-dom";
import type { NodeKind, WorkflowDocument } from "../api/types";
import { useFit } from "../canvas/useFit";
import { remove } from "../graph/edits";
import { boxesOf, HEAD_HEIGHT, NODE_WIDTH, withContents, type Point } from "../graph/geometry";
import { tidied } from "../graph/layout";
import { edgeId } from "../graph/nodes";
import { freeOutlet, placeNew, type Destination } from "../graph/placing";
import { toastError } from "../ui";
import { fitted, fragmentOf, paste } from "./clipboard";
import { useEditor, type Editor, type Opened } from "./context";

const READABLE_ZOOM = 0.6;

const canvasArea = () => document.querySelector(".workbench-canvas")!.getBoundingClientRect();

function commandsFor({ draft, view, kinds }: Editor, flow: ReactFlowInstance, fitBoxes: ReturnType<typeof useFit>) {
  const current = () => draft.store.getState().document;
  const selectedNodes = () => current().nodes.filter(({ id }) => view.getState().selection.has(id));
  const select = (...ids: string[]) => view.setState({ selection: new Set(ids) });
  const open = (opened: Opened) => view.setState({ opened });
  const selected = () => fragmentOf(current(), kinds, view.getState().selection);

  function isInSight({ x, y }: Point) {
    const area = canvasArea();
    const [near, far] = [
      { x, y },
      { x: x + NODE_WIDTH, y: y + HEAD_HEIGHT },
    ].map((at) => flow.flowToScreenPosition(at));
    return near!.x > area.left && far!.x < area.right && near!.y > area.top && far!.y < area.bottom;
  }

  function bringIntoSight(id: string) {
    const box = boxesOf(current(), kinds).get(id);
    if (!box || (isInSight(box) && flow.getZoom() >= READABLE_ZOOM)) return;
    const zoom = Math.max(flow.getZoom(), READABLE_ZOOM);
    void flow.setCenter(box.x + NODE_WIDTH / 2, box.y + HEAD_HEIGHT / 2, { zoom });
  }

  function focusNode(id: string) {
    document
      .querySelector<HTMLElement>(`.workbench-canvas .react-flow__node[data-id="${CSS.escape(id)}"]`)
      ?.focus({ preventScroll: true });
  }

  /** Nothing is left for later, since the next key or click may follow at once. */
  function reveal(id: string) {
    flushSync(() => {
      view.setState({ selection: new Set([id]), panel: "settings" });
      bringIntoSight(id);
    });
    focusNode(id);
  }

  /** After the selected node or else the newest; or into the selected edge. */
  function nextPlace(): Destination {
    const { nodes, edges } = current();
    const edge = edges?.find((each) => view.getState().selection.has(edgeId(each)));
    if (edge && !selectedNodes().length) return { edge, beside: edge.from };
    const previous = selectedNodes()[0] ?? nodes.findLast(({ parent }) => !parent);
    return { beside: previous?.id, outlet: previous && freeOutlet(current(), kinds, previous) };
  }

  function add(kind: NodeKind, to = nextPlace()) {
    const [id, edit] = placeNew(current(), kinds, kind, to);
    draft.edit(edit);
    if (to.at) view.setState({ selection: new Set([id]), panel: "settings" });
    else reveal(id);
  }

  function removeSelected() {
    const ids = [...view.getState().selection];
    if (ids.length) draft.edit(remove([...withContents(current(), kinds, ids)], ids));
    select();
  }

  async function insert(given: WorkflowDocument, parent?: string) {
    const before = current();
    const fragment = await fitted(given, before, kinds);
    if (current() !== before) return insert(given, parent); // its ids may have been taken meanwhile
    const [first] = boxesOf(fragment, kinds);
    if (!first) return;
    const { left, top, width, height } = canvasArea();
    const inSight = flow.screenToFlowPosition({ x: left + width / 4, y: top + height / 3 });
    draft.edit(paste(fragment, kinds, parent || isInSight(first[1]) ? undefined : inSight, parent));
    select(...fragment.nodes.map(({ id }) => id));
    bringIntoSight(first[0]);
  }

  /** The copies stay in the container that holds all the originals. */
  function duplicate() {
    const outermost = selectedNodes().filter(({ parent }) => !view.getState().selection.has(parent ?? ""));
    const [parent, ...others] = new Set(outermost.map((node) => node.parent ?? undefined));
    void insert(selected(), others.length ? undefined : parent).catch(toastError);
  }

  const fit = () => fitBoxes([...boxesOf(current(), kinds).values()]);

  return {
    select,
    selected,
    open,
    reveal,
    add,
    removeSelected,
    fit,
    undo: draft.undo,
    redo: draft.redo,
    paste: (fragment: WorkflowDocument) => void insert(fragment).catch(toastError),
    duplicate,
    selectAll: () => select(...current().nodes.map(({ id }) => id)),
    chooseNext: () => open({ dialog: "add", to: nextPlace() }),
    choosePort: () =>
      selectedNodes()
        .slice(0, 1)
        .forEach(({ id }) => open({ dialog: "port", node: id })),
    focusSettings: () => document.querySelector<HTMLElement>(".inspector fieldset :is(input, textarea)")?.focus(),
    focusCanvas: () =>
      selectedNodes()
        .slice(0, 1)
        .forEach(({ id }) => focusNode(id)),
    tidy() {
      draft.edit((before) => tidied(before, kinds));
      fit();
    },
  };
}

export type Commands = ReturnType<typeof commandsFor>;

export function useCommands(): Commands {
  const [editor, flow, fit] = [useEditor(), useReactFlow(), useFit()];
  return useMemo(() => commandsFor(editor, flow, fit), [editor, flow, fit]);
}
