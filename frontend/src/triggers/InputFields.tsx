import type { ChangeEvent } from "react";
import { Field, Toggle } from "../ui";
import type { ControlProps } from "../ui/Field";
import { labelOf, type Input, type Typed } from "./inputs";
import { refuseMisreading } from "./misreading";

interface InputFieldsProps {
  inputs: Input[];
  typed: Typed;
  errorOf: (name: string) => string | undefined;
  onChange: (typed: Typed) => void;
}

const HINTS: Partial<Record<Input["type"], string>> = {
  list: "One item on each line.",
  object: 'JSON, such as {"name": "value"}.',
};

/** A control for each of a start node's fields. */
export function InputFields({ inputs, typed, errorOf, onChange }: InputFieldsProps) {
  return inputs.map((input) => (
    <Field
      key={input.name}
      label={labelOf(input) + (input.required ? "" : " (optional)")}
      hint={input.help || HINTS[input.type]}
      error={errorOf(input.name)}
    >
      {(control) => (
        <Control
          input={input}
          control={control}
          text={typed.get(input.name) ?? ""}
          onChange={(text) => onChange(new Map(typed).set(input.name, text))}
        />
      )}
    </Field>
  ));
}

interface InputControlProps {
  input: Input;
  control: ControlProps;
  text: string;
  onChange: (text: string) => void;
}

function Control({ input: { type, required, choices }, control, text, onChange }: InputControlProps) {
  const shared = {
    ...control,
    className: "input",
    value: text,
    "aria-required": required,
    onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value),
  };
  if (type === "boolean" && required)
    return <Toggle {...control} checked={text === "true"} onCheckedChange={(on) => onChange(String(on))} />;
  if (type === "boolean" || type === "choice") {
    const options = type === "choice" ? choices.map((choice) => [choice, choice]) : Object.entries(YES_OR_NO);
    return (
      <select {...shared}>
        <option value="">{required ? "Choose…" : "No answer"}</option>
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  if (type === "text") return <textarea {...shared} rows={1} />;
  if (type === "list" || type === "object") return <textarea {...shared} className="input tall" />;
  // Not type="number": browsers drop or misread what they take for a foreign decimal mark.
  return (
    <input {...shared} ref={refuseMisreading(type, text)} type={type === "date" ? "date" : "text"} autoComplete="off" />
  );
}

const YES_OR_NO = { true: "Yes", false: "No" };
