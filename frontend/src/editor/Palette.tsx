import { useState } from "react";
import { KindIcon } from "../canvas/KindIcon";
import { SearchBox } from "../ui";
import { matching } from "../ui/Picker";
import { useCommands } from "./commands";
import { useDraft, useEditor } from "./context";

const FIRST_GROUPS = ["People", "Flow", "Data", "Services"];
export const KIND_DRAG_TYPE = "application/x-stepwell-kind";

export function Palette() {
  const { kinds } = useEditor();
  const { add } = useCommands();
  const [search, setSearch] = useState("");
  const hasStart = useDraft((state) => state.document.nodes.some((node) => node.kind === "start"));
  const allowed = [...kinds.values()].filter((kind) => !(kind.name === "start" && hasStart));
  const offered = matching(
    allowed.map((kind) => ({ ...kind, detail: kind.description })),
    search,
  );
  const groups = [...new Set([...FIRST_GROUPS, ...offered.map((kind) => kind.group)])].filter((group) =>
    offered.some((kind) => kind.group === group),
  );

  return (
    <aside className="palette stack" aria-label="Palette">
      <SearchBox label="Search nodes" value={search} onChange={setSearch} />
      {groups.map((group) => (
        <section key={group}>
          <h2 className="section-title">{group}</h2>
          {offered
            .filter((kind) => kind.group === group)
            .map((kind) => (
              <button
                key={kind.name}
                type="button"
                className="palette-item"
                title={kind.description}
                draggable
                onDragStart={(event) => event.dataTransfer.setData(KIND_DRAG_TYPE, kind.name)}
                onClick={() => add(kind)}
              >
                <KindIcon name={kind.icon} />
                {kind.label}
              </button>
            ))}
        </section>
      ))}
      {!offered.length && <p className="muted">No node matches.</p>}
    </aside>
  );
}
