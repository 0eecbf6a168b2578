import { useState } from "react";
import type { Typed } from "../inputs";
import { randomKey } from "../queries";

interface Answers {
  /** Sending the same answers again, even after a reload, starts no second run. Changed answers get a new key. */
  key: string;
  typed: [string, string][];
}

/** Storage can be full or switched off, and the form must still work. */
function quietly<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function useAnswers(secret: string) {
  const name = `form:${secret}`;
  const [answers, setAnswers] = useState<Answers>(
    () => quietly(() => JSON.parse(sessionStorage.getItem(name) ?? "") as Answers) ?? { key: randomKey(), typed: [] },
  );
  const store = (kept: Answers) => quietly(() => sessionStorage.setItem(name, JSON.stringify(kept)));
  return {
    key: answers.key,
    typed: new Map(answers.typed),
    change(typed: Typed) {
      const changed = { key: randomKey(), typed: [...typed] };
      setAnswers(changed);
      store(changed);
    },
    keep: () => store(answers),
    forget: () => quietly(() => sessionStorage.removeItem(name)),
  };
}
