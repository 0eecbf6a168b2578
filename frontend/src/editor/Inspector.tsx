import { Trash2, X } from "lucide-react";
import { useMemo } from "react";
import type { WorkflowNode } from "../api/types";
import { KindIcon } from "../canvas/KindIcon";
import { configure, remove, updateNode } from "../graph/edits";
import { Field, IconButton, Notice, plural } from "../ui";
import { useDraft, useEditor } from "./context";
import { SettingsForm } from "./form/SettingsForm";
import { ProblemList } from "./ProblemList";

/** Always there, so that the canvas does not change size under the pointer. */
export function Inspector({ selectedId }: { selectedId: string | undefined }) {
  const node = useDraft((state) => state.document.nodes.find(({ id }) => id === selectedId));
  // React Flow leaves keys alone inside .nokey, so Backspace here never deletes the node.
  return (
    <aside className="side-panel nokey" aria-label="Settings">
      {node ? <NodeSettings key={node.id} node={node} /> : <Overview />}
    </aside>
  );
}

function Overview() {
  const problemCount = useDraft((state) => state.problems.length);
  return (
    <>
      <section className="stack">
        <h2>{problemCount ? `${plural(problemCount, "problem")} to fix` : "No problems"}</h2>
        {problemCount ? <ProblemList /> : <p className="muted">Select a node to see its settings.</p>}
      </section>
      <section className="stack">
        <h2 className="section-title">Using data in settings</h2>
        <dl className="cheat-sheet">
          <dt>
            <code>{"{{ input.total }}"}</code>
          </dt>
          <dd>A field of what the node receives</dd>
          <dt>
            <code>{"{{ nodes.ID.output }}"}</code>
          </dt>
          <dd>What an earlier node sent</dd>
          <dt>
            <code>{"{{ input.qty * input.price }}"}</code>
          </dt>
          <dd>A calculation</dd>
        </dl>
      </section>
    </>
  );
}

function NodeSettings({ node }: { node: WorkflowNode }) {
  const { draft, kinds, readOnly, select } = useEditor();
  const kind = kinds.get(node.kind);
  const allProblems = useDraft((state) => state.problems);
  const problems = useMemo(() => allProblems.filter((problem) => problem.node === node.id), [allProblems, node.id]);
  return (
    <>
      <header className="row">
        <KindIcon name={kind?.icon} />
        <h2>{kind?.label ?? node.kind}</h2>
        <code className="muted grow truncate" title="How expressions refer to this node">
          nodes.{node.id}
        </code>
        {!readOnly && <IconButton icon={Trash2} label="Delete node" onClick={() => draft.edit(remove([node.id]))} />}
        <IconButton icon={X} label="Close settings" onClick={() => select(undefined)} />
      </header>
      <fieldset className="stack" disabled={readOnly}>
        {kind && <p className="muted">{kind.description}</p>}
        <Field label="Node name">
          {(control) => (
            <input
              {...control}
              className="input"
              maxLength={200}
              placeholder={kind?.label}
              value={node.name ?? ""}
              onChange={(event) => draft.edit(updateNode(node.id, { name: event.target.value || undefined }))}
            />
          )}
        </Field>
        {kind && (
          <SettingsForm
            kind={kind}
            config={node.config}
            problems={problems}
            onChange={(config) => draft.edit(configure(node.id, kind, config))}
          />
        )}
        {/* Below the form, so that one arriving does not move the field being typed in. */}
        {problems
          .filter((problem) => !problem.setting)
          .map(({ message }) => (
            <Notice key={message} tone="warning">
              {message}
            </Notice>
          ))}
      </fieldset>
    </>
  );
}
