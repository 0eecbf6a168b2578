import { useState } from "react";
import { isObject, toJson, tryParseJson } from "../../api/json";
import type { TypedAnswers } from "../AskedFields";
import { useMyId } from "../ReviewBadges";

export interface Draft {
  /** The text of each edited value, by `pathKey`. */
  edits: Record<string, string>;
  answers: TypedAnswers;
  comment: string;
}

const BLANK: Draft = { edits: {}, answers: {}, comment: "" };

/** A half-typed answer. It lasts as long as the tab, and signing out clears it. */
export function useDraft(reviewId: string) {
  const key = `review:${useMyId()}:${reviewId}`;
  const [draft, setDraft] = useState<Draft>(() => {
    const stored = tryParseJson(sessionStorage.getItem(key) ?? "");
    return { ...BLANK, ...(isObject(stored) ? stored : {}) };
  });
  function change(part: Partial<Draft>) {
    setDraft({ ...draft, ...part });
    sessionStorage.setItem(key, toJson({ ...draft, ...part }));
  }
  function discard() {
    setDraft(BLANK);
    sessionStorage.removeItem(key);
  }
  return { draft, change, discard };
}
