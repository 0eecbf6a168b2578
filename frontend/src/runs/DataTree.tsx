import { useState } from "react";
import { asText, isObject, toJson } from "../api/json";
import { Button, plural, useFirst } from "../ui";

const CHARACTERS_AT_ONCE = 5000;
const MOST_OPENED_UNASKED = 12;

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

/** Any JSON value with its exact keys and types. A branch is drawn only while it is open. */
export function DataTree({ value, depth = 0 }: { value: unknown; depth?: number }) {
  const [entries, more] = useFirst(entriesOf(value));
  if (!entries.length) return <Leaf value={value} />;
  return (
    <ul className="tree">
      {entries.map(([name, item], index) => (
        <li key={name}>
          <Branch name={name} value={item} depth={depth} mayOpen={depth < 2 && index < (name === index ? 1 : 8)} />
        </li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

interface BranchProps {
  name: string | number;
  value: unknown;
  depth: number;
  mayOpen: boolean;
}

function Branch({ name, value, depth, mayOpen }: BranchProps) {
  const size = Array.isArray(value) ? value.length : entriesOf(value).length;
  const [isOpen, setOpen] = useState(mayOpen && size <= MOST_OPENED_UNASKED);
  const label = <span className="tree-key">{name}</span>;
  if (!size)
    return (
      <div className="tree-leaf">
        {label} <Leaf value={value} />
      </div>
    );
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {label} <span className="muted">{Array.isArray(value) ? plural(size, "item") : !isOpen && glimpse(value)}</span>
      </summary>
      {isOpen && <DataTree value={value} depth={depth + 1} />}
    </details>
  );
}

/** Enough of a closed object to tell it from its neighbours in a list. */
function glimpse(value: unknown): string {
  const brief = (item: unknown) => (typeof item === "object" && item ? "…" : asText(item).slice(0, 40));
  const fields = entriesOf(value).slice(0, 4);
  return fields.map(([name, item]) => `${String(name).slice(0, 40)}: ${brief(item)}`).join(", ");
}

function Leaf({ value }: { value: unknown }) {
  return (
    <span className="tree-value" data-type={typeof value}>
      <LongText text={typeof value === "string" ? `"${value}"` : toJson(value)} />
    </span>
  );
}

export function LongText({ text }: { text: unknown }) {
  const [limit, setLimit] = useState(CHARACTERS_AT_ONCE);
  const whole = asText(text);
  return (
    <span className="data-text">
      {whole.slice(0, limit)}
      {whole.length > limit && (
        <>
          {"… "}
          <Button onClick={() => setLimit(limit * 10)}>Show more ({plural(whole.length - limit, "character")})</Button>
        </>
      )}
    </span>
  );
}
