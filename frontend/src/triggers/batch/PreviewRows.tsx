import { asText } from "../../api/json";
import type { Schemas } from "../../api/types";
import { plural } from "../../ui";
import { labelOf, type Input } from "../inputs";
import type { Preview } from "../queries";

export function PreviewRows({ preview }: { preview: Preview }) {
  const { valid, invalid, valid_rows, invalid_rows, questions } = preview;
  const inputs = preview.inputs.filter((input) => input.column !== null);
  const isSettled = !questions.length && !preview.inputs.some((input) => input.problem);
  return (
    <>
      {invalid > 0 && (
        <RowTable
          title={`${plural(invalid, "row")} with errors`}
          count={invalid}
          shown={invalid_rows}
          inputs={inputs}
        />
      )}
      {valid > 0 && inputs.length > 0 && (
        <RowTable
          title={`${plural(valid, "row")} ${isSettled ? "ready" : "so far without errors"}`}
          count={valid}
          shown={valid_rows}
          inputs={inputs}
        />
      )}
    </>
  );
}

interface RowTableProps {
  title: string;
  count: number;
  shown: Schemas["PreviewRow"][];
  inputs: Input[];
}

function RowTable({ title, count, shown, inputs }: RowTableProps) {
  return (
    <section className="triggers-section" aria-label={title}>
      <header className="row">
        <h2>{title}</h2>
        {count > shown.length && <span className="muted">The first {shown.length} are shown.</span>}
      </header>
      <div className="card table-card preview-rows" tabIndex={0}>
        <table className="table">
          <thead>
            <tr>
              <th className="row-number">Row</th>
              {inputs.map((input) => (
                <th key={input.name}>{labelOf(input)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <PreviewRow key={row.row} row={row} inputs={inputs} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

const inWords = (value: unknown) => (typeof value === "boolean" ? (value ? "Yes" : "No") : asText(value ?? ""));

function PreviewRow({ row, inputs }: { row: Schemas["PreviewRow"]; inputs: Input[] }) {
  const errors = new Map(Object.entries(row.errors));
  return (
    <tr>
      <td className="muted">{row.row}</td>
      {errors.has("") ? (
        <td colSpan={inputs.length}>
          {inputs
            .map(({ name }) => inWords(row.input[name]))
            .filter(Boolean)
            .join(" · ")}
          <p className="field-error">{errors.get("")}</p>
        </td>
      ) : (
        inputs.map(({ name }) => (
          <td key={name} data-invalid={errors.has(name) || undefined}>
            <span className="data-text">{inWords(row.input[name])}</span>
            {errors.has(name) && <p className="field-error">{errors.get(name)}</p>}
          </td>
        ))
      )}
    </tr>
  );
}
