import { MiniMap, Panel, useReactFlow } from "@xyflow/react";
import { Keyboard, Network, Redo2, Search, Undo2 } from "lucide-react";
import { memo, useMemo, type DragEvent } from "react";
import { Graph, type Handler, type SelectionChange } from "../canvas/Graph";
import { portOfHandle } from "../canvas/handles";
import { connect, type Edit } from "../graph/edits";
import { HEAD_HEIGHT, NODE_WIDTH, withContents, type Point } from "../graph/geometry";
import { edgeId } from "../graph/nodes";
import { fitsOnEdge, insertOnEdge } from "../graph/placing";
import { IconButton } from "../ui";
import { useCommands } from "./commands";
import { useDraft, useEditor, useView } from "./context";
import { FOLLOW_UP } from "./history";
import { KIND_DRAG_TYPE } from "./Palette";
import { useMarks } from "./problems";

const MULTI_SELECT_KEYS = ["Control", "Meta", "Shift"];

function pointerOf(event: MouseEvent | TouchEvent | DragEvent): Point {
  const { clientX: x, clientY: y } = "changedTouches" in event ? event.changedTouches[0]! : event;
  return { x, y };
}

const under = ({ x, y }: Point, selector: string) =>
  document.elementsFromPoint(x, y).flatMap((element) => element.closest(selector)?.getAttribute("data-id") ?? [])[0];

function useGestures() {
  const { draft, view, kinds } = useEditor();
  const [commands, flow] = [useCommands(), useReactFlow()];
  return useMemo(() => {
    const current = () => draft.store.getState().document;
    function aimAt(pointer: Point | undefined) {
      const dropEdge = pointer && under(pointer, ".react-flow__edge");
      if (dropEdge !== view.getState().dropEdge) view.setState({ dropEdge });
    }
    function takeAim() {
      const { dropEdge } = view.getState();
      aimAt(undefined);
      return current().edges?.find((edge) => edgeId(edge) === dropEdge);
    }
    /** Only a node with no edges of its own, so that tidying by hand never rewires anything. */
    function isLoose(id: string) {
      const { nodes, edges = [] } = current();
      const [node, inside] = [nodes.find((each) => each.id === id), withContents(current(), kinds, [id])];
      return node && fitsOnEdge(node, kinds) && edges.every(({ from, to }) => inside.has(from) === inside.has(to));
    }
    let isAiming = false;

    const onSelect = (changes: SelectionChange[]) => {
      const selection = new Set(view.getState().selection);
      for (const { id, selected } of changes) selection[selected ? "add" : "delete"](id);
      if (changes.length) view.setState({ selection });
    };
    const onNodeDragStart: Handler<"onNodeDragStart"> = (_, { id }, dragged) => {
      isAiming = dragged.length === 1 && Boolean(isLoose(id));
    };
    const onNodeDrag: Handler<"onNodeDrag"> = (event) => isAiming && aimAt(pointerOf(event));
    const onNodeDragStop: Handler<"onNodeDragStop"> = (_, { id }) => {
      const edge = takeAim();
      if (edge && !withContents(current(), kinds, [id]).has(edge.to))
        draft.edit(insertOnEdge(kinds, id, edge), FOLLOW_UP);
    };
    const onConnect: Handler<"onConnect"> = ({ source, sourceHandle, target }) =>
      sourceHandle && draft.edit(connect({ from: source, port: portOfHandle(sourceHandle), to: target }));
    const onConnectEnd: Handler<"onConnectEnd"> = (event, { isValid, fromHandle }) => {
      if (isValid || fromHandle?.type !== "source" || !fromHandle.id) return;
      const [pointer, outlet] = [pointerOf(event), { from: fromHandle.nodeId, port: portOfHandle(fromHandle.id) }];
      const id = under(pointer, ".react-flow__node");
      const target = current().nodes.find((node) => node.id === id);
      const { x, y } = flow.screenToFlowPosition(pointer);
      if (!target) commands.open({ dialog: "add", to: { outlet, at: { x, y: y - HEAD_HEIGHT / 2 } } });
      else if (target.id !== outlet.from && kinds.get(target.kind)?.inlet !== "none")
        draft.edit(connect({ ...outlet, to: target.id }));
    };
    function onDragOver(event: DragEvent) {
      if (!event.dataTransfer.types.includes(KIND_DRAG_TYPE)) return;
      event.preventDefault();
      aimAt(pointerOf(event));
    }
    function onDrop(event: DragEvent) {
      const kind = kinds.get(event.dataTransfer.getData(KIND_DRAG_TYPE));
      if (!kind) return;
      event.preventDefault();
      aimAt(pointerOf(event));
      const { x, y } = flow.screenToFlowPosition(pointerOf(event));
      commands.add(kind, { at: { x: x - NODE_WIDTH / 2, y: y - HEAD_HEIGHT / 2 }, edge: takeAim() });
    }
    const onDragLeave = () => aimAt(undefined);
    const onEdit = (edit: Edit) => draft.edit(edit);
    const editing = {
      onEdit,
      onNodeDragStart,
      onNodeDrag,
      onNodeDragStop,
      onConnect,
      onConnectEnd,
      onDragOver,
      onDragLeave,
      onDrop,
    };
    return { onSelect, editing };
  }, [draft, view, kinds, commands, flow]);
}

export function EditorCanvas() {
  const { kinds, readOnly } = useEditor();
  const document = useDraft((state) => state.document);
  const selection = useView((view) => view.selection);
  const marks = useMarks();
  const { onSelect, editing } = useGestures();
  return (
    <div className="workbench-canvas">
      <Graph
        document={document}
        kinds={kinds}
        marks={marks}
        selection={selection}
        onSelect={onSelect}
        multiSelectionKeyCode={MULTI_SELECT_KEYS}
        connectOnClick={false}
        {...(readOnly ? {} : editing)}
      >
        <Tools />
      </Graph>
      {!readOnly && document.nodes.length <= 1 && (
        <p className="canvas-hint">
          Drag a node in from the left, drag from a dot into space, or press <kbd>N</kbd>
        </p>
      )}
    </div>
  );
}

const Tools = memo(function Tools() {
  const { readOnly } = useEditor();
  const commands = useCommands();
  const [canUndo, canRedo] = [
    useDraft(({ history }) => history.past.length > 0),
    useDraft(({ history }) => history.future.length > 0),
  ];
  return (
    <>
      <Panel position="top-left" className="card zoom-controls">
        {!readOnly && (
          <>
            <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={commands.undo} />
            <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={commands.redo} />
            <IconButton icon={Network} label="Tidy the layout" onClick={commands.tidy} />
          </>
        )}
        <IconButton icon={Search} label="Find a node" onClick={() => commands.open({ dialog: "find" })} />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => commands.open({ dialog: "shortcuts" })} />
      </Panel>
      <MiniMap
        className="card minimap"
        ariaLabel="Minimap"
        pannable
        zoomable
        nodeBorderRadius={12}
        style={MINIMAP_SIZE}
        {...MINIMAP_SIZE}
      />
    </>
  );
});
const MINIMAP_SIZE = { width: 150, height: 96 };
