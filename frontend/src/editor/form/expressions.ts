/** Completion for the {{ }} language, from an outline of the data that the server gives. */
import type { Completion, CompletionResult } from "@codemirror/autocomplete";
import { isObject, toJson } from "../../api/json";
import type { Schemas } from "../../api/types";

export type Mode = Schemas["ExpressionRequest"]["mode"];

export const nodePath = (workflowId: string, nodeId: string) =>
  `workflows/${workflowId}/nodes/${encodeURIComponent(nodeId)}/`;

export const hasExpression = (text: string, mode: Mode) =>
  mode === "condition" ? text.trim() !== "" : /\{[{%]/.test(text);

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const STEP = String.raw`\.(${NAME}|\d+)|\[(\d+)\]|\["([^"]*)"\]|\['([^']*)'\]`;
const PATH_SO_FAR = new RegExp(String.raw`(?<![\p{L}\p{N}_.])(${NAME})((?:${STEP})*)\.$`, "u");
const WORD_SO_FAR = /[\p{L}\p{N}_]*$/u;
const PLAIN_NAME = new RegExp(`^${NAME}$`, "u");

/** The part of an open expression that is before the cursor. Undefined in plain text or a string. */
export function openExpression(before: string, mode: Mode): string | undefined {
  const opened = Math.max(before.lastIndexOf("{{"), before.lastIndexOf("{%"));
  const source = opened >= 0 ? before.slice(opened + 2) : mode === "condition" ? before : undefined;
  return source === undefined || /[}%]\}|["']/.test(source.replace(/"[^"]*"|'[^']*'/g, "")) ? undefined : source;
}

function described(value: unknown): string {
  if (value === null) return "";
  return Array.isArray(value) ? "list" : isObject(value) ? Object.keys(value).join(", ") : toJson(value);
}

function keysOf(value: unknown): Completion[] {
  const entries: [string, unknown][] = isObject(value) || Array.isArray(value) ? Object.entries(value) : [];
  return entries.map(([label, part]) => ({
    label,
    detail: described(part),
    apply: PLAIN_NAME.test(label)
      ? undefined
      : (view, _, from, to) => {
          const insert = `[${Array.isArray(value) ? label : toJson(label)}]`; // in place of the dot
          view.dispatch({ changes: { from: from - 1, to, insert }, selection: { anchor: from - 1 + insert.length } });
        },
  }));
}

/** `source` is an open expression that ends at the position `cursor`. */
export function completionsFor(
  source: string,
  cursor: number,
  { names, filters }: Schemas["Completions"],
): CompletionResult {
  const word = WORD_SO_FAR.exec(source)![0];
  const lead = source.slice(0, source.length - word.length);
  const result = { from: cursor - word.length, validFor: /^[\p{L}\p{N}_]*$/u };
  if (/\|\s*$/.test(lead)) return { ...result, options: filters.map((label) => ({ label, detail: "filter" })) };
  if (!lead.endsWith(".")) return { ...result, options: keysOf(names) };
  const [, root = "", steps = ""] = PATH_SO_FAR.exec(lead) ?? [];
  let value = names[root];
  for (const step of steps.matchAll(new RegExp(STEP, "gu"))) {
    const key = step.slice(1).find((part) => part !== undefined) ?? "";
    value = typeof value === "object" && value !== null ? (value as Record<string, unknown>)[key] : undefined;
  }
  return { ...result, options: keysOf(value) };
}
