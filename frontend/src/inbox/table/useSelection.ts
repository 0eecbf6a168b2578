import { useCallback, useState } from "react";
import type { Row } from "./columns";

/** A row is selected as it was seen: when its data changes, it drops out of the selection. */
const keyOf = ({ id, revision }: Row) => `${id}/${revision}`;

export function useSelection(selectable: Row[]) {
  const [{ keys }, setSelection] = useState<{ keys: ReadonlySet<string>; anchor?: string }>({ keys: new Set() });
  const toggle = useCallback(
    (row: Row, asRange: boolean) =>
      setSelection((before) => {
        const ends = [row.id, asRange ? before.anchor : row.id]
          .map((id) => selectable.findIndex((each) => each.id === id))
          .filter((index) => index >= 0);
        const next = new Set(before.keys);
        for (const each of selectable.slice(Math.min(...ends), Math.max(...ends) + 1)) {
          if (before.keys.has(keyOf(row))) next.delete(keyOf(each));
          else next.add(keyOf(each));
        }
        return { keys: next, anchor: row.id };
      }),
    [selectable],
  );
  const has = (row: Row) => keys.has(keyOf(row));
  return {
    selected: selectable.filter(has),
    has,
    toggle,
    select: (rows: Row[]) => setSelection({ keys: new Set(rows.map(keyOf)) }),
  };
}
