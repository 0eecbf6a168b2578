/** Undo and redo. A step is a whole document, which costs little since edits share what they leave alone. */
import type { WorkflowDocument } from "../api/types";

const MOST_STEPS = 500;
const PAUSE_MS = 1000;

export interface History {
  past: WorkflowDocument[];
  future: WorkflowDocument[];
  last?: { burst: string; at: number };
}

/** As `burst`: the edit is a consequence of the one before it, and is undone with it. */
export const FOLLOW_UP = "follow-up";

/** Edits with the same `burst` and no pause between them, such as keystrokes in one field, make one step. */
export function recorded({ past, last }: History, before: WorkflowDocument, burst?: string): History {
  const at = Date.now();
  const continues = burst === FOLLOW_UP || (last && last.burst === burst && at - last.at < PAUSE_MS);
  return {
    past: continues ? past : [...past.slice(-MOST_STEPS), before],
    future: [],
    last: burst ? { burst, at } : undefined,
  };
}
