import { useState } from "react";
import { KindIcon } from "../canvas/KindIcon";
import { SearchBox } from "../ui";
import { useDraft, useEditor } from "./context";
import { KIND_DRAG_TYPE, useAddNode } from "./useAddNode";

export function Palette({ selectedId }: { selectedId: string | undefined }) {
  const { kinds } = useEditor();
  const { addAfter } = useAddNode();
  const [search, setSearch] = useState("");
  const hasStart = useDraft((state) => state.document.nodes.some((node) => node.kind === "start"));
  const offered = [...kinds.values()].filter(
    (kind) =>
      !(kind.name === "start" && hasStart) &&
      `${kind.label} ${kind.description}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const groups = [...new Set(offered.map((kind) => kind.group))];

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
                onClick={() => addAfter(kind, selectedId)}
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
