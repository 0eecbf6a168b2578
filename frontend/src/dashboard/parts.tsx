import type { ReactNode } from "react";
import { Link } from "wouter";
import { useFirst, type Tone } from "../ui";

/** A figure that opens what is behind it, for those who may see that. */
export function Opens({ href, tone, children }: { href: string | undefined; tone?: Tone; children: ReactNode }) {
  const look = { className: tone ? "dash-link toned" : "dash-link", "data-tone": tone };
  return href ? (
    <Link href={href} {...look}>
      {children}
    </Link>
  ) : (
    <span {...look}>{children}</span>
  );
}

export function Tally({ count, href, tone }: { count: number; href: string | undefined; tone?: Tone }) {
  return count ? (
    <Opens href={href} tone={tone}>
      {count.toLocaleString()}
    </Opens>
  ) : (
    <span className="muted">0</span>
  );
}

export function Figure({ label, value, note, href }: { label: ReactNode; value: string; note: string; href?: string }) {
  const content = (
    <>
      <span className="row muted">{label}</span> <strong>{value}</strong> <small className="muted">{note}</small>
    </>
  );
  return href ? (
    <Link href={href} className="card dash-figure">
      {content}
    </Link>
  ) : (
    <div className="card dash-figure">{content}</div>
  );
}

export function Panel({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card dash-panel" aria-label={title}>
      <header className="row">
        <h2 className="grow">{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Left out on a phone. */
  optional?: boolean;
}

const FIRST_ROWS = 8;

interface TableProps<Row> {
  rows: Row[];
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  empty: string;
}

export function Table<Row>({ rows, columns, keyOf, empty }: TableProps<Row>) {
  const [shown, more] = useFirst(rows, FIRST_ROWS);
  if (!rows.length) return <p className="dash-empty muted">{empty}</p>;
  const look = (column: Column<Row>) => (column.optional ? "optional" : undefined);
  return (
    <>
      <table className="table">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} className={look(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.title} className={look(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
