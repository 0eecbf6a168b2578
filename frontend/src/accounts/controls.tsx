import { Copy } from "lucide-react";
import { useState } from "react";
import type { Role } from "../api/types";
import { Button, Confirm, Field, humanize, SearchBox, toast, toastError } from "../ui";
import { refreshAccounts } from "./queries";
import { ROLES } from "./roles";

export function RoleField({ value, onChange }: { value: Role; onChange: (role: Role) => void }) {
  return (
    <Field label="Role" hint={ROLES[value]}>
      {(control) => (
        <select {...control} className="input" value={value} onChange={(event) => onChange(event.target.value as Role)}>
          {Object.keys(ROLES).map((name) => (
            <option key={name} value={name}>
              {humanize(name)}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

const LONG_LIST = 8;

interface CheckListProps {
  label: string;
  options: { id: number; name: string; note?: string }[];
  value: number[];
  onChange: (ids: number[]) => void;
}

export function CheckList({ label, options, value, onChange }: CheckListProps) {
  const [search, setSearch] = useState("");
  if (!options.length) return null;
  const shown = options.filter(({ name, note = "" }) => `${name} ${note}`.toLowerCase().includes(search.toLowerCase()));
  return (
    <fieldset className="field">
      <legend className="field-label">{label}</legend>
      {options.length > LONG_LIST && <SearchBox label="Filter" value={search} onChange={setSearch} />}
      <div className="account-checks">
        {shown.map(({ id, name, note }) => (
          <label key={id} className="row">
            <input
              type="checkbox"
              checked={value.includes(id)}
              onChange={(event) =>
                onChange(event.target.checked ? [...value, id] : value.filter((other) => other !== id))
              }
            />
            <span className="truncate">{name}</span>
            {note && <span className="muted truncate">{note}</span>}
          </label>
        ))}
        {!shown.length && <p className="muted">Nothing matches.</p>}
      </div>
    </fieldset>
  );
}

/** A link or token that the server shows only once. */
export function Secret({ label, value }: { label: string; value: string }) {
  return (
    <>
      <Field label={label} hint="Copy it now: it is not shown again.">
        {(control) => (
          <input
            {...control}
            className="input code"
            readOnly
            autoFocus
            value={value}
            onFocus={(event) => event.target.select()}
          />
        )}
      </Field>
      {/* Browsers offer the clipboard only on https and loopback. */}
      {window.isSecureContext && (
        <div className="dialog-actions">
          <Button
            variant="primary"
            icon={Copy}
            onClick={() => navigator.clipboard.writeText(value).then(() => toast("Copied"), toastError)}
          >
            Copy
          </Button>
        </div>
      )}
    </>
  );
}

interface ConfirmedProps {
  label: string;
  subject: string;
  consequence: string;
  act: () => Promise<unknown>;
  onDone?: () => void;
}

/** A button that asks before it acts. */
export function Confirmed({ label, subject, consequence, act, onDone }: ConfirmedProps) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button variant="danger" aria-label={`${label} ${subject}`} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {isAsking && (
        <Confirm
          title={`${label} ${subject}?`}
          description={consequence}
          action={label}
          onConfirm={() => act().then(refreshAccounts).then(onDone)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
