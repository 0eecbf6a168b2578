import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { TypedAnswers } from "../AskedFields";
import { useMyId } from "../ReviewBadges";

export interface Draft {
  /** The text of each edited value, by `pathKey`. */
  edits: Record<string, string>;
  answers: TypedAnswers;
  comment: string;
}

const BLANK: Draft = { edits: {}, answers: {}, comment: "" };

const useDrafts = create(
  persist((): Record<string, Draft | undefined> => ({}), {
    name: "review-drafts",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** A half-typed answer. It lasts as long as the tab, and signing out clears it. */
export function useDraft(reviewId: string) {
  const key = `${useMyId()}/${reviewId}`;
  return {
    draft: useDrafts((drafts) => drafts[key] ?? BLANK),
    change: (part: Partial<Draft>) =>
      useDrafts.setState((drafts) => ({ [key]: { ...(drafts[key] ?? BLANK), ...part } })),
    discard: () => useDrafts.setState({ [key]: undefined }),
  };
}
