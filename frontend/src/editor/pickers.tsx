import type { Kinds } from "../api/queries";
import type { WorkflowDocument, WorkflowNode } from "../api/types";
import { KindIcon } from "../canvas/KindIcon";
import { connect } from "../graph/edits";
import { boxesOf } from "../graph/geometry";
import { nodeTitle, portNames, summaryLine } from "../graph/nodes";
import { levelAfter, type Destination } from "../graph/placing";
import { Picker, type PickerOption } from "../ui/Picker";
import { useCommands } from "./commands";
import { useDraft, useEditor } from "./context";

interface Closable {
  onClose: () => void;
}

function optionFor(node: WorkflowNode, kinds: Kinds, choose: () => void): PickerOption {
  const kind = kinds.get(node.kind);
  const detail = [node.id, summaryLine(node, kind)].filter(Boolean).join(" · ");
  return { key: `node ${node.id}`, label: nodeTitle(node, kind), detail, icon: <KindIcon name={kind?.icon} />, choose };
}

export function FindNode({ onClose }: Closable) {
  const { kinds } = useEditor();
  const { reveal } = useCommands();
  const options = useDraft((state) => state.document.nodes).map((node) =>
    optionFor(node, kinds, () => reveal(node.id)),
  );
  return <Picker title="Find a node" options={options} onClose={onClose} />;
}

function connectable(document: WorkflowDocument, kinds: Kinds, { outlet }: Destination) {
  if (!outlet) return [];
  const [boxes, level] = [boxesOf(document, kinds), levelAfter(document, kinds, outlet)];
  return document.nodes.filter(
    ({ id, kind }) => id !== outlet.from && kinds.get(kind)?.inlet !== "none" && boxes.get(id)?.parent === level,
  );
}

/** A new node, or one that is there already. */
export function ChooseNext({ to, onClose }: Closable & { to: Destination }) {
  const { draft, kinds } = useEditor();
  const { add, reveal } = useCommands();
  const document = useDraft((state) => state.document);
  const fresh = [...kinds.values()]
    .filter((kind) => kind.name !== "start" || !document.nodes.some((node) => node.kind === "start"))
    .map((kind) => ({
      key: `kind ${kind.name}`,
      label: kind.label,
      detail: kind.description,
      icon: <KindIcon name={kind.icon} />,
      choose: () => add(kind, to),
    }));
  function connectTo(id: string) {
    if (!to.outlet) return;
    draft.edit(connect({ ...to.outlet, to: id }));
    if (!to.at) reveal(to.outlet.from); // chosen by keyboard, which carries on from there
  }
  const existing = connectable(document, kinds, to)
    .map((node) => optionFor(node, kinds, () => connectTo(node.id)))
    .map((option) => ({ ...option, label: `Connect to ${option.label}` }));
  return (
    <Picker
      title={to.edge ? "Insert a node" : "What comes next?"}
      options={[...fresh, ...existing]}
      onClose={onClose}
    />
  );
}

export function ChoosePort({ id, onClose }: Closable & { id: string }) {
  const { kinds } = useEditor();
  const { open } = useCommands();
  const node = useDraft((state) => state.document.nodes.find((each) => each.id === id));
  const options = (node ? portNames(node, kinds.get(node.kind)) : []).map((port) => ({
    key: port,
    label: port,
    choose: () => open({ dialog: "add", to: { outlet: { from: id, port } } }),
  }));
  return <Picker title="From which port?" options={options} onClose={onClose} />;
}
