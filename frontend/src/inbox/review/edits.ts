/** From what a reviewer typed to the `data` of a decision. */
import { asText, isNumber, isObject, parseJson, toJson, tryParseJson } from "../../api/json";
import type { Review } from "../../api/types";
import { USES_DECIMAL_COMMA } from "../../triggers/misreading";
import type { DataPath } from "../../ui";

/** The text of each control that was touched, by `pathKey`. */
export type Typed = ReadonlyMap<string, string>;

/** A phone's number pad has no point where decimals are written with a comma. */
export const NUMBER_KEYS = USES_DECIMAL_COMMA ? "text" : "decimal";

export const pathKey = (path: DataPath) => toJson(path);

export const mayEdit = (editable: string[] | null, [field]: DataPath) =>
  editable === null || (typeof field === "string" && editable.includes(field));

/** What is typed back to its original is forgotten, or it would undo a colleague's later edit. */
export function withText(typed: Record<string, string>, key: string, text: string, original: unknown) {
  const { [key]: _, ...others } = typed;
  return text === asText(original ?? "") ? others : { ...others, [key]: text };
}

/** A value keeps its type. Undefined when the text cannot be read as that type. */
export function readTyped(original: unknown, text: string): unknown {
  if (typeof original === "boolean") return text === "true";
  if (!isNumber(original)) return original === null && text === "" ? null : text;
  const number = tryParseJson(text);
  return isNumber(number) ? number : undefined;
}

/** Only the fields that differ, so that the rest leaves the review exactly as it came. */
export function changedData(original: unknown, typed: Typed): { data: unknown; isValid: boolean } {
  let isValid = true;
  /** What is unchanged keeps its identity. A path that a colleague's edit has taken away changes nothing. */
  function edit(value: unknown, [key, ...rest]: DataPath, text: string): unknown {
    if (Array.isArray(value)) {
      if (typeof key !== "number" || key >= value.length) return value;
      const item = edit(value[key], rest, text);
      return item === value[key] ? value : value.with(key, item);
    }
    if (isObject(value)) {
      if (typeof key !== "string" || !Object.hasOwn(value, key)) return value;
      const item = edit(value[key], rest, text);
      return item === value[key] ? value : { ...value, [key]: item };
    }
    const read = key === undefined ? readTyped(value, text) : value;
    isValid &&= read !== undefined;
    return read;
  }

  const edited = [...typed].reduce((value, [key, text]) => edit(value, parseJson(key) as DataPath, text), original);
  if (edited === original) return { data: undefined, isValid };
  if (!isObject(edited) || !isObject(original)) return { data: edited, isValid };
  return {
    data: Object.fromEntries(Object.entries(edited).filter(([key, value]) => value !== original[key])),
    isValid,
  };
}

/** The decisions that have changed the review since a revision. Each was the last one made on its own revision. */
export function revisingDecisions({ decisions, revision: current }: Review, since: number) {
  return decisions.filter(
    ({ revision }, index) => revision >= since && revision < current && decisions[index + 1]?.revision !== revision,
  );
}
