/** The form library copies its data with `structuredClone`, which refuses the symbols of `parseExactJson`. */
import { isObject } from "../../api/json";

const MARK = "\0number ";

function withLeaves<Value>(value: Value, change: (leaf: unknown) => unknown): Value {
  if (Array.isArray(value)) return value.map((part: unknown) => withLeaves(part, change)) as Value;
  if (!isObject(value)) return change(value) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, withLeaves(part, change)])) as Value;
}

export const intoForm = <Value>(value: Value) =>
  withLeaves(value, (leaf) => (typeof leaf === "symbol" ? `${MARK}${leaf.description}` : leaf));

export const outOfForm = <Value>(value: Value) =>
  withLeaves(value, (leaf) =>
    typeof leaf === "string" && leaf.startsWith(MARK) ? Symbol.for(leaf.slice(MARK.length)) : leaf,
  );
