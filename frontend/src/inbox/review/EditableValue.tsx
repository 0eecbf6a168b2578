import { asText } from "../../api/json";
import { refuseMisreading } from "../../triggers/misreading";
import { Field, Toggle, type DataPath } from "../../ui";
import { inWords, pathLabel } from "../words";
import { NUMBER_KEYS, readTyped } from "./edits";

interface EditableValueProps {
  original: unknown;
  path: DataPath;
  text: string | undefined;
  refusal: string | undefined;
  onChange: (text: string) => void;
}

export function EditableValue({ original, path, text, refusal, onChange }: EditableValueProps) {
  const originalText = asText(original ?? "");
  const shown = text ?? originalText;
  const isEdited = shown !== originalText;
  const error =
    readTyped(original, shown) === undefined ? "Enter a number with a point for decimals, such as 1250.50." : refusal;
  const was = (
    <>
      Was {inWords(original).slice(0, 200)} ·{" "}
      <button type="button" className="review-link" onClick={() => onChange(originalText)}>
        Undo
      </button>
    </>
  );
  const bound = {
    className: "input",
    value: shown,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <div data-edited={isEdited}>
      <Field label={pathLabel(path)} hideLabel error={error} hint={isEdited && was}>
        {(control) =>
          typeof original === "boolean" ? (
            <span className="row">
              <Toggle
                {...control}
                checked={shown === "true"}
                onCheckedChange={(checked) => onChange(String(checked))}
              />
              {shown === "true" ? "Yes" : "No"}
            </span>
          ) : typeof original === "string" ? (
            <textarea {...control} {...bound} rows={1} />
          ) : (
            <input
              {...control}
              {...bound}
              ref={refuseMisreading(original === null ? "text" : "number", text)}
              inputMode={original === null ? "text" : NUMBER_KEYS}
            />
          )
        }
      </Field>
    </div>
  );
}
