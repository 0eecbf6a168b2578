import type { ComponentProps } from "react";
import { Field } from "../../ui";
import type { TriggerSettings } from "../queries";

/** A trigger's settings while its dialog is open. */
export interface Editing {
  settings: TriggerSettings;
  errors: ReadonlyMap<string, string>;
  change: (changes: TriggerSettings) => void;
}

interface SettingProps {
  editing: Editing;
  name: keyof TriggerSettings;
  label: string;
  hint?: string;
}

/** Numbers go as they were typed: the server reads them, or says what is wrong. */
export function TextSetting({ editing, name, label, hint, ...input }: SettingProps & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint} error={editing.errors.get(name)}>
      {(control) => (
        <input
          className="input"
          autoComplete="off"
          {...input}
          {...control}
          value={String(editing.settings[name] ?? "")}
          onChange={(event) => editing.change({ [name]: event.target.value })}
        />
      )}
    </Field>
  );
}

export function ChoiceSetting({
  editing,
  name,
  label,
  hint,
  choices,
}: SettingProps & { choices: [unknown, string][] }) {
  return (
    <Field label={label} hint={hint} error={editing.errors.get(name)}>
      {(control) => (
        <select
          {...control}
          className="input"
          value={choices.findIndex(([value]) => value === editing.settings[name])}
          onChange={(event) => editing.change({ [name]: choices[Number(event.target.value)]?.[0] })}
        >
          {choices.map(([, text], index) => (
            <option key={text} value={index}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
