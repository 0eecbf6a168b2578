import { asText, isNumber, tryParseJson, type JsonObject } from "../../api/json";
import { Toggle } from "../../ui";
import type { ControlProps } from "../../ui/Field";
import { Code } from "./Code";
import type { CodeInputProps } from "./CodeInput";
import { ExpressionInput } from "./ExpressionInput";
import type { Mode } from "./expressions";
import type { SettingSchema } from "./schema";
import { useTyping } from "./useTyping";

export interface WidgetProps {
  control: Partial<ControlProps>;
  schema: SettingSchema;
  /** Undefined when the setting is not set, so that its default applies. */
  value: unknown;
  onChange: (value: unknown) => void;
  /** The whole of the node's config, for a control that depends on another setting. */
  config?: JsonObject;
  workflowId?: string;
  /** The way from the config to this setting. */
  path?: (string | number)[];
}

export function placeholderOf({ examples, default: fallback }: SettingSchema): string {
  return Array.isArray(examples) && examples.length ? `e.g. ${asText(examples[0])}` : asText(fallback ?? "");
}

function textProps({ control, schema, value, onChange }: WidgetProps) {
  return {
    ...control,
    value: asText(value ?? ""),
    placeholder: placeholderOf(schema),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(target.value === "" && schema.nullable ? undefined : target.value),
  };
}

export const StringWidget = (props: WidgetProps) => (
  <input {...textProps(props)} className="input" autoComplete="off" />
);

const withExpressions = (language: CodeInputProps["language"], mode: Mode) =>
  function ExpressionWidget(props: WidgetProps) {
    const { value, placeholder, onChange } = textProps(props);
    return (
      <ExpressionInput
        control={props.control}
        language={language}
        mode={mode}
        setting={props.path?.join(".")}
        hint={placeholder}
        value={value}
        onChange={(text) => onChange({ target: { value: text } })}
      />
    );
  };

export const TextWidget = withExpressions("line", "text");
export const LongTextWidget = withExpressions("text", "text");
export const ConditionWidget = withExpressions("expression", "condition");

export const PlainTextWidget = (props: WidgetProps) => <textarea {...textProps(props)} className="input tall" />;

export const CodeWidget = ({ control, schema, value, onChange }: WidgetProps) => (
  <Code
    control={control}
    language="python"
    value={asText(value ?? "")}
    hint={placeholderOf(schema)}
    onChange={onChange}
  />
);

export function ToggleWidget({ control, schema, value, onChange }: WidgetProps) {
  return <Toggle {...control} checked={(value ?? schema.default) === true} onCheckedChange={onChange} />;
}

export function ChoiceWidget({ control, schema, value, onChange }: WidgetProps) {
  const options = schema.enum ?? [];
  const chosen = options.findIndex((option) => option === (value ?? schema.default));
  return (
    <select
      {...control}
      className="input"
      value={chosen}
      onChange={(event) => onChange(options[Number(event.target.value)])}
    >
      {(chosen < 0 || schema.nullable) && <option value={-1}>Not set</option>}
      {options.map((option, index) => (
        <option key={index} value={index}>
          {asText(option)}
        </option>
      ))}
    </select>
  );
}

/** Anything else is kept as text: an expression, or a mistake that the server will name. */
function numberOrText(text: string): unknown {
  const parsed = tryParseJson(text);
  return isNumber(parsed) ? parsed : text.trim() ? text : undefined;
}

export function NumberWidget({ control, schema, value, onChange }: WidgetProps) {
  const [text, hold] = useTyping(value, (given) => asText(given ?? ""));
  function change(next: string) {
    hold(next, numberOrText(next));
    onChange(numberOrText(next));
  }
  return (
    <input
      {...control}
      className="input"
      inputMode="decimal"
      placeholder={placeholderOf(schema)}
      value={text}
      onChange={(event) => change(event.target.value)}
    />
  );
}

const UNITS = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };

function showDuration(value: unknown) {
  if (typeof value !== "number" || !value) return { text: asText(value ?? ""), unit: 1 };
  const unit = Object.values(UNITS).findLast((size) => value % size === 0) ?? 1;
  return { text: String(value / unit), unit };
}

export function DurationWidget({ control, value, onChange }: WidgetProps) {
  const [{ text, unit }, hold] = useTyping(value, showDuration);
  function change(next: { text: string; unit: number }) {
    const amount = numberOrText(next.text);
    // Rounded, or 1.1 hours would be 3960.0000000000005 seconds.
    const seconds = typeof amount === "number" ? Number((amount * next.unit).toPrecision(15)) : amount;
    hold(next, seconds);
    onChange(seconds);
  }
  const isExpression = text.includes("{{"); // which always gives seconds
  return (
    <div className="setting-pair">
      <input
        {...control}
        className="input"
        value={text}
        onChange={(event) => change({ text: event.target.value, unit })}
      />
      <select
        className="input"
        aria-label="Unit"
        disabled={isExpression}
        value={isExpression ? 1 : unit}
        onChange={(event) => change({ text, unit: Number(event.target.value) })}
      >
        {Object.entries(UNITS).map(([name, size]) => (
          <option key={name} value={size}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}
