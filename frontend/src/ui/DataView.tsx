import type { ReactNode } from "react";
import { asText, isObject, type JsonObject } from "../api/json";
import { humanize } from "./format";
import { useFirst } from "./more";

export type DataPath = (string | number)[];

interface DataViewProps {
  value: unknown;
  path?: DataPath;
  /** Designers need keys as they are spelt in expressions; everyone else reads words. */
  exactKeys?: boolean;
  /** Replaces a plain value, say with a control. Undefined leaves it as text. */
  renderLeaf?: (value: unknown, path: DataPath) => ReactNode;
  /** About how many values to show at first. Nested lists share it, or their lengths would multiply. */
  room?: number;
}

const MOST_COLUMNS = 8;
const [FEWEST_SHOWN, MOST_SHOWN] = [5, 50];

/** Any JSON value as labelled fields, lists and tables. */
export function DataView(props: DataViewProps) {
  const { value, path = [], exactKeys, renderLeaf } = props;
  if (Array.isArray(value) || isObject(value)) return <Parts {...props} value={value} />;
  return renderLeaf?.(value, path) ?? <Leaf value={value} exact={exactKeys} />;
}

function Parts(props: DataViewProps & { value: unknown[] | JsonObject }) {
  const { value, path = [], exactKeys, room = 1000 } = props;
  const entries: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  const atOnce = Math.min(Math.max(Math.floor(room), FEWEST_SHOWN), MOST_SHOWN);
  const [shown, more] = useFirst(entries, atOnce);
  const nested = entries.slice(0, atOnce).filter(([, item]) => Array.isArray(item) || isObject(item));
  if (!entries.length) return <span className="muted">{Array.isArray(value) ? "Empty list" : "No fields"}</span>;

  const label = (key: string | number) => (exactKeys ? key : humanize(String(key)));
  const inner = (item: unknown, ...keys: DataPath) => (
    <DataView {...props} value={item} path={[...path, ...keys]} room={room / (nested.length || 1)} />
  );
  const columns = Array.isArray(value) ? sharedColumns(value) : undefined;
  return (
    <>
      {columns ? (
        <div className="data-table">
          <table className="table">
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{label(column)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map(([index, row]) => (
                <tr key={index}>
                  {columns.map((column) => (
                    <td key={column}>{inner((row as JsonObject)[column], index, column)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      ) : Array.isArray(value) ? (
        <ol className="data-list">
          {shown.map(([index, item]) => (
            <li key={index}>{inner(item, index)}</li>
          ))}
        </ol>
      ) : (
        <dl className="data-fields">
          {shown.map(([key, item]) => (
            <div key={key} className="data-field">
              <dt>{label(key)}</dt>
              <dd>{inner(item, key)}</dd>
            </div>
          ))}
        </dl>
      )}
      {more}
    </>
  );
}

function Leaf({ value, exact }: { value: unknown; exact?: boolean }) {
  if (value === null || value === "")
    return <span className="muted">{exact && value === null ? "null" : "Empty"}</span>;
  if (typeof value === "boolean" && !exact) return value ? "Yes" : "No";
  return <span className="data-text">{asText(value)}</span>;
}

/** The keys of a list's items, if they are alike enough for a table. */
function sharedColumns(items: unknown[]): string[] | undefined {
  const columns = isObject(items[0]) ? Object.keys(items[0]) : [];
  const fits = (item: unknown) =>
    isObject(item) &&
    Object.keys(item).length === columns.length &&
    columns.every(
      (column) => Object.hasOwn(item, column) && (item[column] === null || typeof item[column] !== "object"),
    );
  return columns.length > 0 && columns.length <= MOST_COLUMNS && items.every(fits) ? columns : undefined;
}
