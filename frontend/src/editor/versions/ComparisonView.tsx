import "./versions.css";
import { ReactFlowProvider } from "@xyflow/react";
import { useMemo, useState } from "react";
import { asText, toJson } from "../../api/json";
import type { Schemas } from "../../api/types";
import { Canvas } from "../../canvas/Canvas";
import { DIFFERENCE_TONES } from "../../canvas/NodeCard";
import { useFit } from "../../canvas/useFit";
import { boxesOf } from "../../graph/geometry";
import { groupBy } from "../../graph/groupBy";
import { nodeTitle, portOf, settingSchemas } from "../../graph/nodes";
import { Badge, humanize, plural, useFirst } from "../../ui";
import { useEditor } from "../context";
import type { Comparison } from "../publishing";
import { overlaid } from "./overlay";

type Difference = Schemas["Difference"];

const GROUPS_AT_ONCE = 100;

const authorsOf = (changes: Difference[]) => [
  ...new Set(changes.flatMap(({ authors }) => authors.map(({ name }) => name))),
];
const shown = (value: unknown) => (typeof value === "object" ? toJson(value, 2) : asText(value));

export function ComparisonView({ comparison }: { comparison: Comparison }) {
  return (
    <ReactFlowProvider>
      <Compared comparison={comparison} />
    </ReactFlowProvider>
  );
}

function Compared({ comparison }: { comparison: Comparison }) {
  const { kinds } = useEditor();
  const fit = useFit();
  const [selectedId, select] = useState<string>();
  const { document, marks } = useMemo(() => overlaid(comparison, kinds), [comparison, kinds]);
  const nodes = new Map(document.nodes.map((node) => [node.id, node]));
  const titleOf = (id: string) => (nodes.has(id) ? nodeTitle(nodes.get(id)!, kinds.get(nodes.get(id)!.kind)) : id);
  const moves = comparison.changes.filter(({ type }) => type === "moved");
  const others = comparison.changes.filter(({ type }) => type !== "moved");
  const groups = [...groupBy(others, ({ node, edge }) => node ?? edge?.from)];
  const [first, more] = useFirst(groups, GROUPS_AT_ONCE);
  const listed = groups.filter(([id], index) => index < first.length || (id !== undefined && id === selectedId));

  function subjectOf({ node, edge, setting }: Difference) {
    if (edge) return `Edge ${portOf(edge as Schemas["Edge"])} → ${titleOf(edge.to ?? "")}`;
    const kind = kinds.get(nodes.get(node ?? "")?.kind ?? "");
    if (!setting) return `${kind?.label ?? ""} node`;
    const name = setting.replace(/^config\./, "");
    return String((kind && name !== setting && settingSchemas(kind)[name]?.title) || humanize(name));
  }
  function goTo(id: string) {
    select(id);
    const box = boxesOf(document, kinds).get(id);
    if (box) fit([box]);
  }

  return (
    <div className="workbench card comparison">
      <div className="workbench-canvas">
        <Canvas document={document} kinds={kinds} marks={marks} selectedId={selectedId} onSelect={select} />
      </div>
      <section className="side-panel" aria-label="Changes" tabIndex={0}>
        {!comparison.changes.length && <p className="muted">Nothing differs.</p>}
        {listed.map(([id, changes]) => (
          <div
            key={id ?? ""}
            className="difference-group"
            data-selected={id !== undefined && id === selectedId}
            ref={(group) => void (id !== undefined && id === selectedId && group?.scrollIntoView({ block: "nearest" }))}
          >
            <h3>
              {id === undefined ? (
                "Workflow"
              ) : (
                <button type="button" onClick={() => goTo(id)}>
                  {titleOf(id)}
                </button>
              )}
            </h3>
            {changes.map((change, index) => (
              <Change key={index} change={change} subject={subjectOf(change)} />
            ))}
          </div>
        ))}
        {more && <div>{more}</div>}
        {moves.length > 0 && (
          <p className="muted">
            {plural(moves.length, "node")} moved{authorsOf(moves).length > 0 && ` by ${authorsOf(moves).join(", ")}`}
          </p>
        )}
      </section>
    </div>
  );
}

function Change({ change, subject }: { change: Difference; subject: string }) {
  const { type, before, after } = change;
  const values = [
    { Mark: "del" as const, value: before },
    { Mark: "ins" as const, value: after },
  ]
    .filter(({ value }) => value !== null && toJson(value) !== "{}")
    .map(({ Mark, value }) => <Mark key={Mark}>{shown(value) || "(empty)"}</Mark>);
  return (
    <div className="difference">
      <p className="row">
        <Badge tone={type === "moved" ? "neutral" : DIFFERENCE_TONES[type]}>{humanize(type)}</Badge>
        <span className="grow">{subject}</span>
        <span className="muted">{authorsOf([change]).join(", ")}</span>
      </p>
      {type === "changed"
        ? values
        : values.length > 0 && (
            <details className="fold">
              <summary>Settings</summary>
              {values}
            </details>
          )}
    </div>
  );
}
