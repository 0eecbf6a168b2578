import { Field } from "../ui";
import { useDraft, useEditor } from "./context";
import { useTyping } from "./form/useTyping";

const MOST = 10_000_000;

const isUsable = (text: string) => text === "" || (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MOST);

/** The server refuses a whole draft whose limit is out of range, so such a one stays out of the document. */
export function SuperstepLimit() {
  const { draft, readOnly } = useEditor();
  const limit = useDraft((state) => state.document.max_supersteps);
  const [typed, hold] = useTyping(limit, (value) => String(value ?? ""));
  function change(text: string) {
    if (!isUsable(text)) return hold(text, limit);
    const max_supersteps = text ? Number(text) : undefined;
    hold(text, max_supersteps);
    draft.edit((document) => ({ ...document, max_supersteps }), "max_supersteps");
  }
  return (
    <Field
      label="Most supersteps in a run"
      hint="Stops a loop that never ends."
      error={isUsable(typed) ? undefined : "Not saved. Use a whole number from 1 to 10,000,000."}
    >
      {(control) => (
        <input
          {...control}
          className="input"
          inputMode="numeric"
          placeholder="25000"
          disabled={readOnly}
          value={typed}
          onChange={({ target }) => change(target.value.trim())}
        />
      )}
    </Field>
  );
}
