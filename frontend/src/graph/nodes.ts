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

export function ownPorts(node: WorkflowNode, kind: NodeKind | undefined): string[] {
  return kind
    ? [...new Set([...listedPorts(node, kind).filter((name) => name !== undefined), ...kind.ports.fixed])]
    : [];
}

/** A port that the designer has named "error" is an ordinary one, and leaves the node with none for failures. */
export const hasErrorPort = (node: WorkflowNode, kind: NodeKind | undefined) =>
  Boolean(kind?.can_fail) && !ownPorts(node, kind).includes(ERROR_PORT);

export function portNames(node: WorkflowNode, kind: NodeKind | undefined): string[] {
  return [...ownPorts(node, kind), ...(hasErrorPort(node, kind) ? [ERROR_PORT] : [])];
}

/** The ports by which work goes on, leaving out the one for failures and a container's way in. */
export function onwardPorts(node: WorkflowNode, kind: NodeKind | undefined): string[] {
  return ownPorts(node, kind).filter((port) => !(kind?.shape === "container" && port === ITEM_PORT));
}

/** The ports that a card lists. A lone `out` needs no label, and the error port takes no room until it is used. */
export function portRows(node: WorkflowNode, kind: NodeKind | undefined, isErrorUsed: boolean): string[] {
  const onward = onwardPorts(node, kind);
  return [
    ...(onward.every((port) => port === DEFAULT_PORT) ? [] : onward),
    ...(isErrorUsed && hasErrorPort(node, kind) ? [ERROR_PORT] : []),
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
