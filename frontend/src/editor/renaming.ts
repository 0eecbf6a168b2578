import type { Draft } from "./draft";
import { renamed } from "./openDraft";

const underWay = new WeakMap<Draft, Promise<unknown>>();

/** Whatever uses the draft waits for this, since the click that starts it may be what left a renamed field. */
export const renamesSettled = (draft: Draft) => underWay.get(draft);

export function renameNode(draft: Draft, from: string, to: string): Promise<void> {
  const work = apply(draft, { [from]: to });
  underWay.set(draft, Promise.allSettled([underWay.get(draft), work]));
  return work;
}

async function apply(draft: Draft, ids: Record<string, string>): Promise<void> {
  const sent = await draft.complete();
  const result = await renamed(sent, { ids });
  if ((await draft.complete()) !== sent) return apply(draft, ids); // or the newer edits would be lost
  draft.edit(() => result);
}
