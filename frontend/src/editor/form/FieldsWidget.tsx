import { Plus, X } from "lucide-react";
import { isObject } from "../../api/json";
import { Button, IconButton } from "../../ui";
import { useTyping } from "./useTyping";
import { readValue, showValue, type TypedValue } from "./values";
import { ValueInput } from "./ValueWidget";
import type { WidgetProps } from "./widgets";

interface Row {
  name: string;
  typed: TypedValue;
}

const showRows = (value: unknown): Row[] =>
  Object.entries(isObject(value) ? value : {}).map(([name, item]) => ({ name, typed: showValue(item) }));

function faultOf(row: Row, rows: Row[]): string | undefined {
  if (!row.name) return row.typed.text ? "Give this a name, or it is not saved." : undefined;
  return rows.find(({ name }) => name === row.name) === row
    ? undefined
    : "This name is used above, so this one is not saved.";
}

export function FieldsWidget({ control, schema, value, onChange }: WidgetProps) {
  const [rows, hold] = useTyping(value, showRows);
  function change(next: Row[]) {
    const usable = next.filter((row) => row.name && !faultOf(row, next));
    const fields = Object.fromEntries(usable.map(({ name, typed }) => [name, readValue(typed)]));
    hold(next, fields);
    onChange(fields);
  }
  return (
    <div
      className="setting-group"
      role="group"
      aria-label={schema.title}
      aria-describedby={control["aria-describedby"]}
    >
      {rows.map((row, index) => (
        <div key={index} className="setting-card setting-pair">
          <input
            className="input"
            aria-label={`Name ${index + 1}`}
            placeholder="Name"
            autoFocus={!row.name}
            value={row.name}
            onChange={(event) => change(rows.with(index, { ...row, name: event.target.value }))}
          />
          <IconButton
            icon={X}
            label={`Remove ${row.name || "this field"}`}
            onClick={() => change(rows.toSpliced(index, 1))}
          />
          <ValueInput
            control={{ "aria-label": `Value ${index + 1}` }}
            placeholder="250, text or {{ input.x }}"
            typed={row.typed}
            onChange={(typed) => change(rows.with(index, { ...row, typed }))}
          />
          {faultOf(row, rows) && <p className="field-error">{faultOf(row, rows)}</p>}
        </div>
      ))}
      <Button icon={Plus} onClick={() => hold([...rows, { name: "", typed: { text: "" } }], value)}>
        Add
      </Button>
    </div>
  );
}
