import { asText, tryParseJson, type JsonObject } from "../api/json";
import type { Schemas } from "../api/types";
import { refuseMisreading } from "../triggers/misreading";
import { Field, humanize } from "../ui";
import { NUMBER_KEYS, withText } from "./review/edits";

type Asked = Schemas["AskedField"];
export type TypedAnswers = Record<string, string>;

const isStructured = ({ type }: Asked) => type === "list" || type === "object";

export const askedLabel = ({ name, label }: Asked) => label || humanize(name);

/** The server converts text to each field's type, and says what does not fit. */
export function answersOf(asks: Asked[], typed: TypedAnswers): JsonObject | undefined {
  const given = asks
    .filter(({ name }) => Object.hasOwn(typed, name))
    .map((field) => {
      const text = typed[field.name] ?? "";
      return [field.name, (isStructured(field) ? tryParseJson(text) : undefined) ?? text];
    });
  return given.length ? Object.fromEntries(given) : undefined;
}

interface AskedFieldsProps {
  asks: Asked[];
  /** What earlier voters filled in. */
  given?: JsonObject;
  typed: TypedAnswers;
  errors: Map<string, string>;
  onChange: (typed: TypedAnswers) => void;
}

export function AskedFields({ asks, given = {}, typed, errors, onChange }: AskedFieldsProps) {
  const texts = new Map(Object.entries({ ...given, ...typed }));
  return asks.map((field) => {
    const { name, type } = field;
    const bound = {
      className: "input",
      "aria-required": field.required,
      value: asText(texts.get(name) ?? ""),
      onChange: ({ target }: { target: { value: string } }) =>
        onChange(withText(typed, name, target.value, given[name])),
    };
    const options =
      type === "boolean"
        ? [
            ["true", "Yes"],
            ["false", "No"],
          ]
        : field.choices.map((choice) => [choice, choice]);
    const example = type === "list" ? '["first", "second"]' : type === "object" ? '{"name": "value"}' : undefined;
    return (
      <Field
        key={name}
        label={askedLabel(field) + (field.required ? "" : " (optional)")}
        hint={field.help}
        error={errors.get(`answers.${name}`)}
      >
        {(control) =>
          type === "boolean" || type === "choice" ? (
            <select {...control} {...bound}>
              <option value="">Choose…</option>
              {options.map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          ) : type === "text" || isStructured(field) ? (
            <textarea {...control} {...bound} rows={1} placeholder={example} />
          ) : (
            <input
              {...control}
              {...bound}
              ref={refuseMisreading(type, Object.hasOwn(typed, name) ? typed[name] : "")}
              type={type === "date" ? "date" : "text"}
              inputMode={NUMBER_KEYS}
            />
          )
        }
      </Field>
    );
  });
}
