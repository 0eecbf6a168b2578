import { Field } from "../../ui";
import { labelOf } from "../inputs";
import type { Preview } from "../queries";
import { answered, type ReadOptions } from "./upload";

interface MatchingProps {
  preview: Preview;
  options: ReadOptions;
  onChange: (options: ReadOptions) => void;
}

const HEADER_ROWS_OFFERED = 20;

/** Which part of the file is the table, and which column fills each input. */
export function Matching({ preview, options, onChange }: MatchingProps) {
  const { sheets, sheet, header_row, columns, inputs, notes } = preview;
  const headerRows = Array.from({ length: Math.max(HEADER_ROWS_OFFERED, header_row) }, (_, index) => index + 1);
  return (
    <section className="triggers-section" aria-label="Columns">
      <header className="row batch-layout">
        <div className="grow">
          <h2>Columns</h2>
          <p className="muted">The column that fills each input.</p>
        </div>
        {sheets.length > 1 && (
          <Field label="Sheet">
            {(control) => (
              <select
                {...control}
                className="input"
                value={options.sheet ?? sheet ?? ""}
                onChange={(event) => onChange(answered(options, "sheet", event.target.value))}
              >
                {sheets.map((name) => (
                  <option key={name} value={name}>
                    {name}
                  </option>
                ))}
              </select>
            )}
          </Field>
        )}
        <Field label="Header">
          {(control) => (
            <select
              {...control}
              className="input"
              value={options.header_row ?? header_row}
              onChange={(event) => onChange(answered(options, "header_row", event.target.value))}
            >
              <option value={0}>None</option>
              {headerRows.map((row) => (
                <option key={row} value={row}>
                  Row {row}
                </option>
              ))}
            </select>
          )}
        </Field>
      </header>
      <div className="card column-matches">
        {inputs.map((input) => (
          <Field
            key={input.name}
            label={labelOf(input) + (input.required ? "" : " (optional)")}
            error={input.problem ?? undefined}
            hint={
              input.column !== null &&
              columns[input.column]?.example &&
              `First value: ${columns[input.column]?.example}`
            }
          >
            {(control) => (
              <select
                {...control}
                className="input"
                value={input.column ?? (input.problem ? "" : "none")}
                onChange={({ target: { value } }) =>
                  onChange({
                    ...options,
                    columns: { ...options.columns, [input.name]: value === "none" ? null : Number(value) },
                  })
                }
              >
                <option value="" disabled hidden>
                  Choose a column…
                </option>
                {!input.required && <option value="none">Leave empty</option>}
                {columns.map(({ letter, name }, index) => (
                  <option key={letter} value={index}>
                    {letter}: {name}
                  </option>
                ))}
              </select>
            )}
          </Field>
        ))}
      </div>
      {notes.length > 0 && (
        <ul className="muted file-notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </section>
  );
}
