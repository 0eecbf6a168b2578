/** Turns the JSON Schema of a kind or an MCP tool into what the form library needs. */
import type { RJSFSchema, UiSchema } from "@rjsf/utils";
import { isObject, sameJson, type JsonObject } from "../../api/json";

export type SettingSchema = RJSFSchema & { widget?: string; section?: string; nullable?: boolean };

const MAX_DEPTH = 6;

/** Inlines references, and reads "X or null" as an X that may be left unset. */
export function simplify(given: JsonObject, root: JsonObject = given, depth = 0): SettingSchema {
  const { $ref, $defs: _, anyOf, oneOf, allOf, ...schema } = given;
  const anyValue = {
    title: schema.title,
    description: schema.description,
    default: schema.default,
    section: schema.section,
    widget: schema.widget ?? "value",
  } as SettingSchema;
  if (depth > MAX_DEPTH) return anyValue;
  if (typeof $ref === "string") {
    const definitions = root[$ref.split("/")[1] ?? ""];
    const target = isObject(definitions) ? definitions[$ref.split("/").at(-1) ?? ""] : undefined;
    return isObject(target) ? simplify({ ...target, ...schema }, root, depth + 1) : anyValue;
  }
  if (Array.isArray(schema.type) && !schema.widget) {
    const { type: types, ...rest } = schema;
    return simplify({ ...rest, anyOf: types.map((type) => ({ type })) }, root, depth);
  }
  const members = anyOf ?? oneOf ?? allOf;
  if (Array.isArray(members)) {
    const options = members.filter(isObject).filter((option) => option.type !== "null");
    return {
      ...(options.length === 1 ? simplify({ ...options[0], ...schema }, root, depth) : anyValue),
      nullable: options.length < members.length,
    };
  }
  if (schema.widget) return schema as SettingSchema;
  const inner = (part: unknown) => simplify(isObject(part) ? part : {}, root, depth + 1);
  if (schema.type === "array") return { ...schema, items: inner(schema.items) } as SettingSchema;
  if (isObject(schema.properties)) {
    const properties = Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, inner(part)]));
    return { ...schema, properties } as SettingSchema;
  }
  if (schema.type === "object")
    return { ...schema, additionalProperties: undefined, widget: "fields" } as SettingSchema;
  return typeof schema.type === "string" ? (schema as SettingSchema) : anyValue;
}

/** The library lays out objects and lists; every other value goes to our `setting` field. */
export function uiSchemaFor(schema: SettingSchema): UiSchema {
  if (!schema.widget && schema.items) return { items: uiSchemaFor(schema.items as SettingSchema) };
  if (schema.widget || !schema.properties) return { "ui:field": "setting" };
  return Object.fromEntries(
    Object.entries(schema.properties).map(([name, part]) => [name, uiSchemaFor(part as SettingSchema)]),
  );
}

export function defaultsOf(schema: SettingSchema): JsonObject {
  const defaults = Object.entries(schema.properties ?? {}).map(
    ([name, part]) => [name, (part as SettingSchema).default] as const,
  );
  return Object.fromEntries(defaults.filter(([, value]) => value !== undefined && value !== null));
}

/** The form shows defaults, but a document holds only what its designer set. */
export function withoutDefaults(data: JsonObject, defaults: JsonObject, before: JsonObject): JsonObject {
  const isSet = ([name, value]: [string, unknown]) =>
    value !== undefined && (name in before || !(name in defaults) || !sameJson(value, defaults[name]));
  return Object.fromEntries(Object.entries(data).filter(isSet));
}
