import { useEffect } from "react";
import { toJson } from "../api/json";
import { Dialog } from "../ui";
import { fragmentIn } from "./clipboard";
import { useCommands, type Commands } from "./commands";
import { useEditor } from "./context";

interface Shortcut {
  /** The first is shown. */
  keys: string[];
  does: string;
  /** Without one, the browser or the canvas handles it. */
  run?: (commands: Commands) => void;
}

const FOR_EDITING: Shortcut[] = [
  { keys: ["N"], does: "Add a node after the selection", run: (c) => c.chooseNext() },
  { keys: ["C"], does: "Connect one of its ports", run: (c) => c.choosePort() },
  { keys: ["E"], does: "Go to its settings", run: (c) => c.focusSettings() },
  { keys: ["Arrows"], does: "Move it" },
  { keys: ["Delete", "Backspace"], does: "Delete", run: (c) => c.removeSelected() },
  { keys: ["Ctrl D"], does: "Duplicate", run: (c) => c.duplicate() },
  { keys: ["Ctrl X"], does: "Cut" },
  { keys: ["Ctrl V"], does: "Paste" },
  { keys: ["Ctrl Z"], does: "Undo", run: (c) => c.undo() },
  { keys: ["Ctrl Shift Z", "Ctrl Y"], does: "Redo", run: (c) => c.redo() },
  { keys: ["L"], does: "Tidy the layout", run: (c) => c.tidy() },
  { keys: ["T"], does: "Test or run", run: (c) => c.open({ dialog: "run" }) },
];
const FOR_ANYONE: Shortcut[] = [
  { keys: ["Ctrl F", "/"], does: "Find a node", run: (c) => c.open({ dialog: "find" }) },
  { keys: ["Tab"], does: "Go to the next edge or node" },
  { keys: ["Enter"], does: "Select it" },
  { keys: ["Ctrl click"], does: "Add to the selection" },
  { keys: ["Shift drag"], does: "Select an area" },
  { keys: ["Ctrl A"], does: "Select every node", run: (c) => c.selectAll() },
  { keys: ["Ctrl C"], does: "Copy, also to another workflow" },
  { keys: ["Escape"], does: "Leave the settings, or select nothing", run: (c) => c.select() },
  { keys: ["F"], does: "Fit to the window", run: (c) => c.fit() },
  { keys: ["?"], does: "Show this sheet", run: (c) => c.open({ dialog: "shortcuts" }) },
];

function keysOf({ key: typed, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent) {
  // On a Russian or Greek keyboard, say, a letter counts as the Latin one on the same key.
  const key = /^(?!\p{Script=Latin})[\p{L}\p{M}]$/u.test(typed) ? code.replace(/^Key/, "") : typed;
  const isLetter = /^[a-z]$/i.test(key); // a symbol may need Shift just to be typed
  return [
    (ctrlKey || metaKey) && "Ctrl",
    altKey && "Alt",
    isLetter && shiftKey && "Shift",
    isLetter ? key.toUpperCase() : key,
  ]
    .filter(Boolean)
    .join(" ");
}

const isFocusIn = (selector: string) => Boolean(document.activeElement?.closest(selector));
const isInOverlay = () => Boolean(document.querySelector("[role=dialog], [role=menu]"));
const isTyping = () => isFocusIn("input, textarea, select, .cm-editor");

export function useShortcuts() {
  const { readOnly } = useEditor();
  const commands = useCommands();
  useEffect(() => {
    const offered = readOnly ? FOR_ANYONE : [...FOR_EDITING, ...FOR_ANYONE];
    function onKeyDown(event: KeyboardEvent) {
      if (event.defaultPrevented || isInOverlay()) return;
      const [pressed, inPanel] = [keysOf(event), isFocusIn(".side-panel")];
      // On a button of the form, a stray Backspace must not delete the node.
      if (isTyping() || (inPanel && !pressed.startsWith("Ctrl"))) return;
      const run = offered.find(({ keys }) => keys.includes(pressed))?.run;
      if (run) event.preventDefault();
      run?.(commands);
    }
    /** Before the field sees the key, which a code editor would keep. An open list of suggestions goes first. */
    function onEscape(event: KeyboardEvent) {
      const isSuggesting = isFocusIn("[aria-activedescendant], [aria-expanded=true]");
      if (event.key !== "Escape" || !isFocusIn(".side-panel") || isInOverlay() || isSuggesting) return;
      event.stopPropagation();
      commands.focusCanvas();
    }
    function onClipboard(event: ClipboardEvent) {
      if (isInOverlay() || isTyping() || (readOnly && event.type !== "copy")) return;
      if (event.type === "paste") {
        const fragment = fragmentIn(event.clipboardData?.getData("text/plain") ?? "");
        return fragment && commands.paste(fragment);
      }
      const fragment = commands.selected();
      if (!fragment.nodes.length || String(getSelection())) return;
      event.clipboardData?.setData("text/plain", toJson(fragment, 2));
      event.preventDefault();
      if (event.type === "cut") commands.removeSelected();
    }
    const listening = new AbortController();
    document.addEventListener("keydown", onKeyDown, listening);
    window.addEventListener("keydown", onEscape, { signal: listening.signal, capture: true });
    for (const type of ["copy", "cut", "paste"] as const) document.addEventListener(type, onClipboard, listening);
    return () => listening.abort();
  }, [commands, readOnly]);
}

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  const control = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
  return (
    <Dialog
      title="Keyboard shortcuts"
      description="They work whenever you are not typing in a field."
      size="wide"
      onClose={onClose}
    >
      <div className="shortcuts">
        {[FOR_EDITING, FOR_ANYONE].map((column, index) => (
          <dl key={index}>
            {column.map(({ keys: [keys = ""], does }) => (
              <div key={keys} className="row">
                <dt className="grow">{does}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key === "Ctrl" ? control : key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        ))}
      </div>
    </Dialog>
  );
}
