import { useState } from "react";
import { sameJson } from "../../api/json";

const same = (one: unknown, other: unknown) => (one === undefined) === (other === undefined) && sameJson(one, other);

/**
 * What a control holds while someone types ("1." or half a list), beside the value that it stands for.
 * It is worked out afresh only when the value changes from outside.
 */
export function useTyping<Typing>(value: unknown, show: (value: unknown) => Typing) {
  const [held, setHeld] = useState(() => ({ typing: show(value), sent: value, seen: value }));
  if (!same(held.seen, value))
    setHeld({ typing: same(held.sent, value) ? held.typing : show(value), sent: value, seen: value });
  const hold = (typing: Typing, sent: unknown) => setHeld((before) => ({ ...before, typing, sent }));
  return [held.typing, hold] as const;
}
