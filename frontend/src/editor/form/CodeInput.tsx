import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  keymap,
  lineNumbers,
  MatchDecorator,
  placeholder,
  tooltips,
  ViewPlugin,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { use, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { ControlProps } from "../../ui/Field";
import { ConfigContext } from "./context";

export interface CodeInputProps {
  control: Partial<ControlProps>;
  /** A line takes no line breaks. */
  language: "line" | "text" | "expression" | "python" | "json";
  value: string;
  hint?: string;
  complete?: CompletionSource;
  onChange: (value: string) => void;
}

const braces = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}/g,
  decoration: Decoration.mark({ class: "cm-expression" }),
});
const markedExpressions = ViewPlugin.define(
  (view) => ({
    marks: braces.createDeco(view),
    update(update) {
      this.marks = braces.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);
const TEMPLATE = [markedExpressions, EditorView.lineWrapping];
const CODE = [syntaxHighlighting(classHighlighter), bracketMatching()];
const LANGUAGES: Record<CodeInputProps["language"], () => Extension> = {
  line: () => [TEMPLATE, keymap.of([{ key: "Enter", run: () => true, shift: () => true }])],
  text: () => TEMPLATE,
  expression: () => TEMPLATE,
  python: () => [CODE, python(), lineNumbers(), indentUnit.of("    "), keymap.of([indentWithTab])],
  json: () => [CODE, json(), EditorView.lineWrapping],
};
/** Left to type over marked text itself, Chrome adds inline styles, which the page's policy refuses. */
const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const range = getSelection()?.getRangeAt(0);
    if (event.inputType !== "insertText" || !range || range.collapsed) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const insert = view.state.toText(event.data ?? "");
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
    });
    return true;
  },
});
const fromOutside = Annotation.define<boolean>();
const attributes = new Compartment();

export default function CodeInput({ control, language, value, hint = "", complete, onChange }: CodeInputProps) {
  const { readOnly } = use(ConfigContext);
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const typed = useRef<string[]>([]); // reported, and not yet handed back as `value`
  const changed = useEffectEvent(onChange);
  const completed = useEffectEvent<CompletionSource>((context) => complete?.(context) ?? null);
  const initial = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: host.current!,
      doc: initial(),
      extensions: [
        autocompletion({
          icons: false,
          override: language === "python" ? undefined : [(context) => completed(context)],
        }),
        keymap.of([{ key: "Tab", run: acceptCompletion }]),
        LANGUAGES[language](),
        history(),
        typingOver,
        keymap.of([...defaultKeymap, ...historyKeymap]),
        tooltips({ position: "fixed" }),
        attributes.of([]),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((each) => each.annotation(fromOutside))) return;
          typed.current.push(state.doc.toString());
          changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [language]);

  const { id, "aria-label": label, "aria-describedby": note, "aria-invalid": isInvalid } = control;
  useLayoutEffect(() => {
    const given = {
      id,
      "aria-label": label,
      "aria-labelledby": label || !id ? undefined : `${id}-label`,
      "aria-describedby": note,
      "aria-invalid": isInvalid ? "true" : undefined,
      "aria-disabled": readOnly ? "true" : undefined,
      tabindex: "0",
    };
    const set = Object.entries(given).filter((entry): entry is [string, string] => entry[1] !== undefined);
    view.current?.dispatch({
      effects: attributes.reconfigure([
        EditorView.contentAttributes.of(Object.fromEntries(set)),
        EditorState.readOnly.of(Boolean(readOnly)),
        EditorView.editable.of(!readOnly),
        hint ? placeholder(hint) : [],
      ]),
    });
  }, [language, id, label, note, isInvalid, readOnly, hint]);

  useEffect(() => {
    const echoed = typed.current.indexOf(value);
    typed.current = echoed < 0 ? [] : typed.current.slice(echoed + 1);
    const editor = view.current;
    if (echoed >= 0 || !editor || editor.state.doc.toString() === value) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      annotations: fromOutside.of(true),
    });
  }, [value]);

  return <div ref={host} className="code-input" data-language={language} data-invalid={isInvalid} />;
}
