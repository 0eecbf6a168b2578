/** Between what is typed into a start node's fields and a run's input. The server converts and checks. */
import { asText, isObject, toJson, tryParseJson, type JsonObject } from "../api/json";
import type { Schemas } from "../api/types";
import { humanize } from "../ui/format";

export type Input = Schemas["InputField"];
export type Typed = ReadonlyMap<string, string>;

export const labelOf = (input: Input) => input.label || humanize(input.name);

function read({ type, required }: Input, text: string): unknown {
  if (type === "boolean" && required) return text === "true";
  if (!text.trim()) return null;
  if (type === "object") return tryParseJson(text) ?? text;
  if (type !== "list") return text;
  const json = tryParseJson(text);
  if (Array.isArray(json)) return json;
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export const toValues = (inputs: Input[], typed: Typed): JsonObject =>
  Object.fromEntries(inputs.map((input) => [input.name, read(input, typed.get(input.name) ?? "")]));

function write(input: Input, value: unknown): string {
  if (value === null || value === undefined) return "";
  const lines = Array.isArray(value) ? value.join("\n") : undefined;
  return lines !== undefined && toJson(read(input, lines)) === toJson(value) ? lines : asText(value);
}

export function toTyped(inputs: Input[], values: unknown): Typed {
  const given = new Map(isObject(values) ? Object.entries(values) : []);
  return new Map(inputs.map((input) => [input.name, write(input, given.get(input.name))]));
}

const EXAMPLES: Record<Input["type"], unknown> = {
  text: "text",
  number: 12.5,
  integer: 1,
  boolean: true,
  date: "2027-01-31",
  choice: "",
  list: [],
  object: {},
};

export const exampleOf = (inputs: Input[]): JsonObject =>
  Object.fromEntries(inputs.map(({ name, type, choices }) => [name, type === "choice" ? choices[0] : EXAMPLES[type]]));
