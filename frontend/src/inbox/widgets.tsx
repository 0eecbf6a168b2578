/** The controls of the review node's settings. */
import { asText } from "../api/json";
import type { WidgetProps } from "../editor/form/widgets";
import { Options } from "../ui";
import { NamePicker } from "./NamePicker";
import { OutcomesWidget } from "./settings/OutcomesWidget";
import { PRIORITIES } from "./words";

function NamesWidget({ control, schema, value, onChange }: WidgetProps) {
  const names = [value ?? []].flat().map(asText).filter(Boolean);
  const of = schema.widget === "people" ? "people" : "groups";
  return <NamePicker of={of} control={control} names={names} onChange={onChange} allowsExpressions />;
}

const EXAMPLE = '{{ "urgent" if input.total > 1000 else "normal" }}';

function PriorityWidget({ control, value, onChange }: WidgetProps) {
  const text = asText(value ?? "normal");
  const isFixed = Object.hasOwn(PRIORITIES, text);
  return (
    <>
      <select
        {...control}
        className="input"
        value={isFixed ? text : EXAMPLE}
        onChange={(event) => onChange(event.target.value)}
      >
        <Options of={PRIORITIES} />
        <option value={EXAMPLE}>From an expression</option>
      </select>
      {!isFixed && (
        <textarea
          className="input code"
          aria-label="Expression that gives low, normal, high or urgent"
          rows={1}
          spellCheck={false}
          value={text}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </>
  );
}

export const widgets = { people: NamesWidget, groups: NamesWidget, priority: PriorityWidget, outcomes: OutcomesWidget };
