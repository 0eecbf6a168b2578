/** From what a reviewer typed to the `data` of a decision. */
import { isNumber, isObject, sameJson, toJson, tryParseJson } from "../api/json";
import type { DataPath } from "../ui";

/** The text of each control that was touched, by `pathKey`. */
export type Typed = ReadonlyMap<string, string>;

export const pathKey = (path: DataPath) => toJson(path);

export const mayEdit = (editable: string[] | null, [field]: DataPath) =>
  editable === null || (typeof field === "string" && editable.includes(field));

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
  function edit(value: unknown, path: DataPath): unknown {
    if (Array.isArray(value)) return value.map((item, index) => edit(item, [...path, index]));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, edit(item, [...path, key])]));
    const text = typed.get(pathKey(path));
    const read = text === undefined ? value : readTyped(value, text);
    isValid &&= read !== undefined;
    return read;
  }

  const edited = typed.size ? edit(original, []) : original;
  if (sameJson(edited, original)) return { data: undefined, isValid };
  if (!isObject(edited) || !isObject(original)) return { data: edited, isValid };
  return {
    data: Object.fromEntries(Object.entries(edited).filter(([key, value]) => !sameJson(value, original[key]))),
    isValid,
  };
}
