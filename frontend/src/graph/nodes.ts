/** What a document's nodes and edges mean, worked out from their kinds' declarations. */
import { asText, isObject, type JsonObject } from "../api/json";
import type { NodeKind, WorkflowEdge, WorkflowNode } from "../api/types";
import { formatDuration } from "../ui/format";

export const DEFAULT_PORT = "out";
export const ERROR_PORT = "error";
export const ITEM_PORT = "item";

export const portOf = (edge: WorkflowEdge) => edge.port ?? DEFAULT_PORT;
export const edgeId = (edge: WorkflowEdge) => JSON.stringify([edge.from, portOf(edge), edge.to]);
export const nodeTitle = (node: WorkflowNode, kind: NodeKind | undefined) => node.name || kind?.label || node.kind;

export function settingSchemas(kind: NodeKind): Record<string, JsonObject> {
  return (kind.schema.properties ?? {}) as Record<string, JsonObject>;
}

function settingOf(node: WorkflowNode, kind: NodeKind, name: string): unknown {
  return node.config && name in node.config ? node.config[name] : settingSchemas(kind)[name]?.default;
}

/** One entry for each item of the setting that names ports; undefined for an item with no name yet. */
export function listedPorts(node: WorkflowNode, kind: NodeKind): (string | undefined)[] {
  const { setting, key } = kind.ports;
  const items = setting ? settingOf(node, kind, setting) : [];
  if (!Array.isArray(items)) return [];
  return items.map((item: unknown) => {
    const name = isObject(item) ? item[key ?? ""] : item;
    return typeof name === "string" ? name : undefined;
  });
}

export function portNames(node: WorkflowNode, kind: NodeKind | undefined): string[] {
  return kind
    ? [
        ...new Set([
          ...listedPorts(node, kind).filter((name) => name !== undefined),
          ...kind.ports.fixed,
          ...(kind.can_fail ? [ERROR_PORT] : []),
        ]),
      ]
    : [];
}

/** The ports that a card lists. A lone `out` needs no label, and `error` takes no room until it is used. */
export function portRows(ports: string[], kind: NodeKind | undefined, isErrorUsed: boolean): string[] {
  const isError = (port: string) => Boolean(kind?.can_fail) && port === ERROR_PORT;
  const usual = ports.filter((port) => !isError(port) && !(kind?.shape === "container" && port === ITEM_PORT));
  return [
    ...(usual.every((port) => port === DEFAULT_PORT) ? [] : usual),
    ...(isErrorUsed ? ports.filter(isError) : []),
  ];
}

export function summaryLine(node: WorkflowNode, kind: NodeKind | undefined): string {
  if (!kind) return "";
  const describe = (name: string) => {
    const value = settingOf(node, kind, name) ?? "";
    if (typeof value === "number" && settingSchemas(kind)[name]?.widget === "duration") return formatDuration(value);
    if (Array.isArray(value))
      return value
        .map((item) => asText((isObject(item) ? (item.name ?? Object.values(item)[0]) : item) ?? ""))
        .join(", ");
    return isObject(value) ? Object.keys(value).join(", ") : asText(value);
  };
  return kind.summary.map(describe).join(" ").trim();
}
