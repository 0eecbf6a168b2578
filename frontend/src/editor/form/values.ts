/** How plain typing becomes a typed value: 250 is a number and true is true, unless the designer says "text". */
import { asText, isNumber, parseExactJson, tryParseJson } from "../../api/json";

export const VALUE_TYPES = {
  text: "Text",
  number: "Number",
  boolean: "True/false",
  json: "JSON",
  expression: "Expression",
};
export type ValueType = keyof typeof VALUE_TYPES;

export interface TypedValue {
  text: string;
  /** The designer's choice. Without one, the text decides. */
  chosen?: ValueType;
}

/** Only a lone {{ }} keeps its result's type; among other words it gives text. */
const isExpression = (text: string) => /^\{\{(?:(?!\}\}).)*\}\}$/s.test(text);

export function possibleTypes(text: string): [ValueType, ...ValueType[]] {
  if (isExpression(text)) return ["expression"];
  const parsed = tryParseJson(text);
  if (isNumber(parsed)) return ["number", "text"];
  if (typeof parsed === "boolean") return ["boolean", "text"];
  return typeof parsed === "object" ? ["json", "text"] : ["text"];
}

export function typeOf({ text, chosen }: TypedValue): ValueType {
  const possible = possibleTypes(text);
  return chosen && possible.includes(chosen) ? chosen : possible[0];
}

export function readValue(typed: TypedValue): unknown {
  return ["text", "expression"].includes(typeOf(typed)) ? typed.text : tryParseJson(typed.text, parseExactJson);
}

export function showValue(value: unknown): TypedValue {
  const text = value === undefined ? "" : asText(value);
  return { text, chosen: typeof value === "string" && possibleTypes(text).length > 1 ? "text" : undefined };
}

export const looksLikeBrokenJson = (text: string) =>
  /^\s*(\[|\{(?![{%]))/.test(text) && tryParseJson(text) === undefined;
