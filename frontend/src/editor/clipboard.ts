/** Copied nodes are a small document, as text, so they go between tabs and workflows. */
import { isObject, parseExactJson, tryParseJson } from "../api/json";
import type { Kinds } from "../api/queries";
import type { WorkflowDocument } from "../api/types";
import { freeId, type Edit } from "../graph/edits";
import { around, boxesOf, freeSpot, ORIGIN, withContents, type Point } from "../graph/geometry";
import { withPositions } from "../graph/layout";
import { renamed } from "./openDraft";

export function fragmentOf(document: WorkflowDocument, kinds: Kinds, selection: ReadonlySet<string>): WorkflowDocument {
  const [ids, boxes] = [withContents(document, kinds, selection), boxesOf(document, kinds)];
  const nodes = document.nodes
    .filter(({ id }) => ids.has(id))
    .map((node) => {
      const { x, y, parent } = boxes.get(node.id)!;
      return parent && ids.has(parent) ? node : { ...node, parent: undefined, position: { x, y } };
    });
  return { format: 1, nodes, edges: document.edges?.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
}

/** Only roughly checked: the server reads it in full when it renames. */
export function fragmentIn(text: string): WorkflowDocument | undefined {
  const given = tryParseJson(text, parseExactJson);
  const isFragment = isObject(given) && Array.isArray(given.nodes) && given.nodes.every(isObject);
  return isFragment ? (given as WorkflowDocument) : undefined;
}

/** The fragment with ids that are free in `document`, and with no second start. Its expressions follow. */
export async function fitted(fragment: WorkflowDocument, document: WorkflowDocument, kinds: Kinds) {
  const hasStart = document.nodes.some(({ kind }) => kind === "start");
  const nodes = fragment.nodes.filter(({ kind }) => !(hasStart && kind === "start"));
  const [there, own] = [new Set(document.nodes.map(({ id }) => id)), new Set(nodes.map(({ id }) => id))];
  const taken = new Set([...there, ...own]);
  const ids = [...own]
    .filter((id) => there.has(id))
    .map((id) => {
      const free = freeId(id, taken);
      taken.add(free);
      return [id, free];
    });
  const edges = fragment.edges?.filter(({ from, to }) => own.has(from) && own.has(to));
  return withPositions(
    await renamed({ nodes, edges }, { ids: Object.fromEntries(ids) as Record<string, string> }),
    kinds,
  );
}

/** Adds a fitted fragment at `corner` or where it was, or else in the first free space below, inside `parent` if given. */
export const paste =
  (fragment: WorkflowDocument, kinds: Kinds, corner?: Point, parent?: string): Edit =>
  (document) => {
    const { x, y, width, height } = around([...boxesOf(fragment, kinds).values()]);
    const boxes = boxesOf(document, kinds);
    const siblings = [...boxes.values()].filter((box) => box.parent === parent);
    const to = freeSpot(siblings, { ...(corner ?? { x, y }), width, height });
    const origin = boxes.get(parent ?? "") ?? ORIGIN;
    const nodes = fragment.nodes.map((node) =>
      node.parent || !node.position
        ? node
        : {
            ...node,
            parent,
            position: {
              x: Math.round(node.position.x + to.x - x - origin.x),
              y: Math.round(node.position.y + to.y - y - origin.y),
            },
          },
    );
    return {
      ...document,
      nodes: [...document.nodes, ...nodes],
      edges: [...(document.edges ?? []), ...(fragment.edges ?? [])],
    };
  };
