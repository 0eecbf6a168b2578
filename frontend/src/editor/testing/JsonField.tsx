import { parseExactJson, toJson, tryParseJson } from "../../api/json";
import { Field } from "../../ui";
import { Code } from "../form/Code";

/** Undefined when the text is not JSON. */
export const readJson = (text: string) => tryParseJson(text, parseExactJson);
export const showJson = (value: unknown) => toJson(value, 2);

interface JsonFieldProps {
  label: string;
  hint?: string;
  text: string;
  onChange: (text: string) => void;
}

export function JsonField({ label, hint, text, onChange }: JsonFieldProps) {
  const error = readJson(text) === undefined ? 'This is not JSON yet. An example: {"total": 250}' : undefined;
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => <Code control={control} language="json" value={text} onChange={onChange} />}
    </Field>
  );
}
