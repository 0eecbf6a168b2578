import { ExpressionInput } from "./ExpressionInput";
import { useTyping } from "./useTyping";
import {
  looksLikeBrokenJson,
  possibleTypes,
  readValue,
  showValue,
  typeOf,
  VALUE_TYPES,
  type TypedValue,
  type ValueType,
} from "./values";
import { placeholderOf, type WidgetProps } from "./widgets";

export function ValueWidget({ control, schema, value, onChange }: WidgetProps) {
  const [typed, hold] = useTyping(schema.nullable ? (value ?? undefined) : value, showValue);
  function change(next: TypedValue) {
    const read = next.text === "" && schema.nullable ? undefined : readValue(next);
    hold(next, read);
    onChange(read);
  }
  return <ValueInput control={control} placeholder={placeholderOf(schema)} typed={typed} onChange={change} />;
}

interface ValueInputProps {
  control: WidgetProps["control"];
  placeholder: string;
  typed: TypedValue;
  onChange: (typed: TypedValue) => void;
}

export function ValueInput({ control, placeholder, typed, onChange }: ValueInputProps) {
  return (
    <div className="setting-pair">
      <ExpressionInput
        control={control}
        language="expression"
        mode={typeOf(typed) === "json" ? "json" : "value"}
        hint={placeholder}
        value={typed.text}
        onChange={(text) => onChange({ ...typed, text })}
      />
      {possibleTypes(typed.text).length > 1 && (
        <select
          className="input"
          aria-label="Type"
          value={typeOf(typed)}
          onChange={(event) => onChange({ ...typed, chosen: event.target.value as ValueType })}
        >
          {possibleTypes(typed.text).map((type) => (
            <option key={type} value={type}>
              {VALUE_TYPES[type]}
            </option>
          ))}
        </select>
      )}
      {looksLikeBrokenJson(typed.text) && (
        <p className="field-error">
          This is not valid JSON, so it counts as text. In JSON, an expression goes in quotes.
        </p>
      )}
    </div>
  );
}
