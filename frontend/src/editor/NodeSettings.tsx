import { useMutation } from "@tanstack/react-query";
import { Copy, Trash2, X } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { JsonObject } from "../api/json";
import type { NodeKind, WorkflowNode } from "../api/types";
import { KindIcon } from "../canvas/KindIcon";
import { configure, renamedPorts, updateNode } from "../graph/edits";
import { Field, IconButton, Notice } from "../ui";
import { useCommands } from "./commands";
import { useDraft, useEditor, useView } from "./context";
import { SettingsForm } from "./form/SettingsForm";
import { renameNode } from "./renaming";
import { NodeTrials } from "./testing/NodeTrials";

export function NodeSettings({ node }: { node: WorkflowNode }) {
  const { draft, kinds, readOnly } = useEditor();
  const commands = useCommands();
  const kind = kinds.get(node.kind);
  const allProblems = useDraft((state) => state.problems);
  const problems = useMemo(
    () => allProblems.filter((problem) => (problem.node ?? problem.edge?.from) === node.id),
    [allProblems, node.id],
  );
  const revision = useDraft((state) => state.revision);
  const testId = useView((view) => view.test?.runId);
  const { change, finish } = useConfiguring(node, kind);
  return (
    <>
      <header className="row">
        <KindIcon name={kind?.icon} />
        <h2 className="grow truncate">{kind?.label ?? node.kind}</h2>
        <div className="inspector-actions">
          {!readOnly && node.kind !== "start" && (
            <IconButton icon={Copy} label="Duplicate node" onClick={commands.duplicate} />
          )}
          {!readOnly && <IconButton icon={Trash2} label="Delete node" onClick={commands.removeSelected} />}
          <IconButton icon={X} label="Close settings" onClick={() => commands.select()} />
        </div>
      </header>
      <fieldset className="stack" disabled={readOnly} onBlur={finish}>
        {kind && <p className="muted">{kind.description}</p>}
        {kind?.shape !== "note" && (
          <div className="node-naming">
            <Field label="Node name">
              {(control) => (
                <input
                  {...control}
                  className="input"
                  maxLength={200}
                  placeholder={kind?.label}
                  value={node.name ?? ""}
                  onChange={({ target }) =>
                    draft.edit(updateNode(node.id, { name: target.value || undefined }), control.id)
                  }
                />
              )}
            </Field>
            <NodeId id={node.id} />
          </div>
        )}
        {kind && (
          <SettingsForm
            kind={kind}
            node={node}
            config={node.config}
            workflowId={draft.id}
            readOnly={readOnly}
            dataKey={`${revision} ${testId}`}
            problems={problems}
            onChange={change}
          />
        )}
        {/* Below the form, so that one arriving does not move the field being typed in. */}
        {problems
          .filter((problem) => !problem.setting)
          .map(({ message }, index) => (
            <Notice key={index} tone="warning">
              {message}
            </Notice>
          ))}
      </fieldset>
      {kind && !readOnly && <NodeTrials node={node} kind={kind} />}
    </>
  );
}

/** Edges follow a port's name key by key. Expressions follow once the field is left. */
function useConfiguring(node: WorkflowNode, kind: NodeKind | undefined) {
  const { draft } = useEditor();
  const untouched = useRef<WorkflowNode>(undefined);
  const visit = useRef(0); // to a field: its keystrokes are undone together

  function change(config: JsonObject) {
    untouched.current ??= node;
    const isTyping = document.activeElement?.matches("input, textarea, .cm-content");
    if (kind) draft.edit(configure(node.id, kind, config), isTyping ? `${node.id} ${visit.current}` : undefined);
  }
  function finish() {
    const [before, after] = [untouched.current, draft.store.getState().document.nodes.find(({ id }) => id === node.id)];
    untouched.current = undefined;
    visit.current += 1;
    const ports = before && after && kind ? renamedPorts(before, after, kind) : [];
    if (ports.length) draft.followPorts({ [node.id]: Object.fromEntries(ports) });
  }
  const onClosing = useEffectEvent(finish);
  useEffect(() => () => onClosing(), []);
  return { change, finish };
}

const USABLE_ID = /^[\p{L}\p{N}_-]{1,64}$/u;

function NodeId({ id }: { id: string }) {
  const { draft, view } = useEditor();
  const [typed, setTyped] = useState(id);
  const renaming = useMutation({
    mutationFn: async (to: string) => {
      if (!USABLE_ID.test(to)) throw new Error("Use letters, digits, _ and -.");
      await renameNode(draft, id, to);
      if (view.getState().selection.has(id)) view.setState({ selection: new Set([to]) });
    },
  });
  const commit = () => (typed.trim() === id ? renaming.reset() : renaming.isPending || renaming.mutate(typed.trim()));
  return (
    <Field label="Node id" error={renaming.error?.message}>
      {(control) => (
        <input
          {...control}
          className="input code"
          title={`Expressions write nodes.${id}. They follow a new id.`}
          spellCheck={false}
          maxLength={64}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onBlur={commit}
          onKeyDown={({ key }) => key === "Enter" && commit()}
        />
      )}
    </Field>
  );
}
