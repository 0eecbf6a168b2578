import { Copy, Plus, Trash2, X } from "lucide-react";
import { edgeId } from "../graph/nodes";
import { Button, Field, IconButton, onDemand, plural, Segmented } from "../ui";
import { useCommands } from "./commands";
import { useDraft, useEditor, useSelectedNode, useView } from "./context";
import { NodeSettings } from "./NodeSettings";
import { ProblemList } from "./ProblemList";
import { SuperstepLimit } from "./SuperstepLimit";

const TestPanel = onDemand(() => import("./testing/TestPanel"));

/** Always there, so that the canvas does not change size under the pointer. */
export function Inspector() {
  const { view } = useEditor();
  const node = useSelectedNode();
  const runId = useView(({ test }) => test?.runId);
  const panel = useView((state) => (state.test ? state.panel : "settings"));
  // React Flow leaves keys alone inside .nokey.
  return (
    <aside className="side-panel inspector nokey" aria-label="Settings">
      {runId && (
        <div className="row inspector-tabs">
          <Segmented
            label="Show"
            value={panel}
            options={{ settings: "Settings", test: "Test" }}
            onChange={(chosen) => view.setState({ panel: chosen })}
          />
          <IconButton icon={X} label="Close the test" onClick={() => view.setState({ test: undefined })} />
        </div>
      )}
      {runId && <TestPanel key={runId} runId={runId} isShown={panel === "test"} />}
      {panel === "settings" && (node ? <NodeSettings key={node.id} node={node} /> : <Overview />)}
    </aside>
  );
}

const EXAMPLES = {
  "{{ input.total }}": "A field of what the node receives",
  "{{ nodes.ID.output }}": "What an earlier node sent",
  "{{ input.qty * input.price }}": "A calculation",
};

function Overview() {
  const { draft, readOnly } = useEditor();
  const problemCount = useDraft((state) => state.problems.length);
  const description = useDraft((state) => state.document.description ?? "");
  return (
    <>
      {!readOnly && <Selection />}
      <section className="stack">
        <h2>{problemCount ? `${plural(problemCount, "problem")} to fix` : "No problems"}</h2>
        {problemCount ? <ProblemList /> : <p className="muted">Select a node to see its settings.</p>}
      </section>
      <Field label="Description">
        {(control) => (
          <textarea
            {...control}
            className="input tall"
            maxLength={2000}
            placeholder="What this workflow is for"
            disabled={readOnly}
            value={description}
            onChange={({ target }) =>
              draft.edit((document) => ({ ...document, description: target.value }), "description")
            }
          />
        )}
      </Field>
      <SuperstepLimit />
      <section className="stack">
        <h2 className="section-title">Using data in settings</h2>
        <dl className="cheat-sheet">
          {Object.entries(EXAMPLES).map(([source, meaning]) => (
            <div key={source}>
              <dt>
                <code>{source}</code>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}

function Selection() {
  const commands = useCommands();
  const selection = useView((view) => view.selection);
  const nodeCount = useDraft((state) => state.document.nodes.filter(({ id }) => selection.has(id)).length);
  const edgeCount = useDraft((state) => state.document.edges?.filter((edge) => selection.has(edgeId(edge))).length);
  if (!nodeCount && !edgeCount) return null;
  return (
    <section className="row">
      <h2 className="grow">{nodeCount ? plural(nodeCount, "node") : plural(edgeCount ?? 0, "edge")} selected</h2>
      {nodeCount ? (
        <Button icon={Copy} onClick={commands.duplicate}>
          Duplicate
        </Button>
      ) : (
        <Button icon={Plus} onClick={commands.chooseNext}>
          Insert
        </Button>
      )}
      <Button icon={Trash2} onClick={commands.removeSelected}>
        Delete
      </Button>
    </section>
  );
}
