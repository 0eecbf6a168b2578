import { isObject } from "../../api/json";
import type { Schemas } from "../../api/types";
import { humanize } from "../../ui/format";

export type Row = Schemas["ReviewRow"];

/** A row's values by the heading of their column. */
export function cellsOf({ data, facts, answers }: Row): Map<string, unknown> {
  const fields = isObject(data) ? data : data === null ? {} : { value: data };
  const cells = new Map<string, unknown>();
  for (const [name, value] of [fields, facts, answers].flatMap((part) => Object.entries(part ?? {}))) {
    let heading = humanize(name);
    // Two values must never share a column, or one would be approved unseen.
    for (let copy = 2; cells.has(heading); copy++) heading = `${humanize(name)} (${copy})`;
    cells.set(heading, value);
  }
  return cells;
}

export function whyNotSelectable(row: Row): string | undefined {
  if (row.is_too_large) return "Too long for the table: open it";
  if (row.status !== "open") return "";
  if (!row.is_waiting) return "Not waiting for you";
  return row.allows_bulk ? undefined : "Must be opened to decide";
}

/** The outcomes that every one of these reviews offers, under the same label. */
export const sharedChoices = (rows: Row[]) =>
  (rows[0]?.choices ?? []).filter((choice) =>
    rows.every((row) => row.choices.some(({ name, label }) => name === choice.name && label === choice.label)),
  );
