/** The input of a run, from the start node's declared fields and what was typed into them. */
import { isObject, tryParseJson } from "../api/json";
import type { WorkflowDocument } from "../api/types";

export interface DeclaredField {
  name: string;
  type?: "text" | "number" | "integer" | "boolean" | "date" | "choice" | "list" | "object";
  required?: boolean;
  label?: string;
  help?: string;
  choices?: string[];
}

export function declaredFields(document: WorkflowDocument): DeclaredField[] {
  const fields = document.nodes.find((node) => node.kind === "start")?.config?.fields;
  return Array.isArray(fields)
    ? fields.filter((field): field is DeclaredField => isObject(field) && typeof field.name === "string")
    : [];
}

/** Text that does not read as its type goes as it is: the server converts it, or says what is wrong. */
export function readInput(fields: DeclaredField[], typed: ReadonlyMap<string, string>) {
  const read = ({ name, type = "text" }: DeclaredField) => {
    const text = typed.get(name) ?? "";
    if (type === "boolean") return text === "true";
    return ["text", "date", "choice"].includes(type) ? text : (tryParseJson(text) ?? text);
  };
  return Object.fromEntries(fields.map((field) => [field.name, read(field)]));
}
