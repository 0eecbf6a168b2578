import { Keyboard } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Dialog, IconButton } from "../ui";

/** Single keys, which do nothing while someone is typing or a dialog is open. */
export function useShortcuts(actions: Record<string, (() => unknown) | undefined>) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("[role=dialog]")) return;
    if (event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.blur();
    } else if (Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      actions[event.key]?.();
    }
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}

const KEYS = [
  ["J", "Next review"],
  ["K", "Previous review"],
  ["1 to 9", "Choose an outcome"],
  ["Enter", "Decide as chosen, and go to the next review"],
  ["M", "Write a comment"],
  ["C", "Claim or release"],
  ["/", "Search"],
  ["Esc", "Stop typing"],
];

export function ShortcutsButton() {
  const [isOpen, setOpen] = useState(false);
  useShortcuts({ "?": () => setOpen(true) });
  return (
    <span className="inbox-keys">
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog
          title="Keyboard shortcuts"
          description="A decision always takes two keys."
          onClose={() => setOpen(false)}
        >
          <dl>
            {KEYS.map(([key, meaning]) => (
              <div key={key} className="data-field">
                <dt>
                  <kbd className="inbox-key">{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </span>
  );
}
