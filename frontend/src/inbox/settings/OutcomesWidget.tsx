import "./outcomes.css";
import { ArrowUp, Plus, SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { asText, isObject } from "../../api/json";
import type { Schemas } from "../../api/types";
import type { WidgetProps } from "../../editor/form/widgets";
import { Button, Field, humanize, IconButton } from "../../ui";

type Outcome = Schemas["ReviewChoice"];

const DEFAULTS = { label: "", needs_comment: false, needs_fields: true, veto: false };
const SWITCHES = [
  ["needs_comment", "Needs a comment"],
  ["needs_fields", "Needs the required extra fields"],
  ["veto", "Veto: one person is enough"],
] as const;

const read = (item: unknown): Outcome =>
  isObject(item) ? { ...DEFAULTS, ...item, name: asText(item.name ?? "") } : { ...DEFAULTS, name: asText(item ?? "") };

/** An outcome with no options stays a plain name in the document. */
function write({ name, ...options }: Outcome) {
  const own = Object.entries(options).filter(([key, value]) => value !== DEFAULTS[key as keyof typeof DEFAULTS]);
  return own.length ? { name, ...Object.fromEntries(own) } : name;
}

export function OutcomesWidget({ control, schema, value, onChange }: WidgetProps) {
  const [expanded, setExpanded] = useState<number>();
  const outcomes = (Array.isArray(value) ? value : []).map(read);
  const replace = (next: Outcome[]) => onChange(next.map(write));
  function rearrange(next: Outcome[]) {
    setExpanded(undefined);
    replace(next);
  }
  return (
    <div className="outcomes" role="group" aria-label={schema.title} aria-describedby={control["aria-describedby"]}>
      {outcomes.map((outcome, index) => {
        const change = (part: Partial<Outcome>) => replace(outcomes.with(index, { ...outcome, ...part }));
        const number = index + 1;
        return (
          <div key={index} className="outcome" data-has-options={typeof write(outcome) !== "string"}>
            <input
              className="input"
              aria-label={`Outcomes ${number}`}
              placeholder="Port"
              value={outcome.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <IconButton
              icon={SlidersHorizontal}
              label={`Options of outcome ${number}`}
              aria-expanded={expanded === index}
              onClick={() => setExpanded(expanded === index ? undefined : index)}
            />
            <IconButton
              icon={ArrowUp}
              label={`Move outcome ${number} up`}
              disabled={!index}
              onClick={() => rearrange(outcomes.toSpliced(index, 1).toSpliced(index - 1, 0, outcome))}
            />
            <IconButton
              icon={X}
              label={`Remove outcome ${number}`}
              onClick={() => rearrange(outcomes.toSpliced(index, 1))}
            />
            {expanded === index && (
              <div className="outcome-options card">
                <Field label="Button label">
                  {(own) => (
                    <input
                      {...own}
                      className="input"
                      placeholder={humanize(outcome.name)}
                      value={outcome.label}
                      onChange={(event) => change({ label: event.target.value })}
                    />
                  )}
                </Field>
                {SWITCHES.map(([key, label]) => (
                  <label key={key} className="row">
                    <input
                      type="checkbox"
                      checked={outcome[key]}
                      onChange={(event) => change({ [key]: event.target.checked })}
                    />
                    {label}
                  </label>
                ))}
              </div>
            )}
          </div>
        );
      })}
      <Button icon={Plus} onClick={() => replace([...outcomes, read("")])}>
        Add an outcome
      </Button>
    </div>
  );
}
