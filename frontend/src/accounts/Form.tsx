import { Copy } from "lucide-react";
import { useState, type ComponentProps, type ReactNode } from "react";
import { fieldErrors } from "../api/client";
import type { Role } from "../api/types";
import { Button, Dialog, ErrorNotice, Field, humanize, SearchBox, toast, toastError } from "../ui";
import { useChange } from "./queries";
import { ROLES } from "./roles";

export type Values = Record<string, FormDataEntryValue>;

interface Input extends ComponentProps<"input"> {
  name: string;
  label: string;
  hint?: string;
}

interface FormProps {
  inputs: Input[];
  send: { mutate: (values: Values) => void; isPending: boolean; error: Error | null };
  submit: string;
  /** Beside the submit button. */
  actions?: ReactNode;
  /** Controls whose values the caller keeps. */
  children?: ReactNode;
}

/** Text inputs, each with the server's complaint about it. */
export function Form({ inputs, send, submit, actions, children }: FormProps) {
  const errors = fieldErrors(send.error);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      {inputs.map(({ label, hint, ...input }) => (
        <Field key={input.name} label={label} hint={hint} error={errors.get(input.name)}>
          {(control) => <input {...control} {...input} className="input" />}
        </Field>
      ))}
      {children}
      {!inputs.some(({ name }) => errors.has(name)) && <ErrorNotice error={send.error} />}
      <div className="dialog-actions">
        {actions}
        <Button type="submit" variant="primary" busy={send.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

export const USERNAME: Input = {
  name: "username",
  label: "Username",
  autoComplete: "username",
  autoCapitalize: "none",
  required: true,
};
export const EMAIL: Input = {
  name: "email",
  label: "E-mail",
  type: "email",
  hint: "For review notices and reset links.",
};
export const NEW_PASSWORD: Input = {
  name: "password",
  label: "New password",
  hint: "At least 8 characters, and not a common one.",
  type: "password",
  autoComplete: "new-password",
  required: true,
};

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

/** A button for something that cannot be taken back lightly. */
export function Confirmed({ label, subject, consequence, act, onDone }: ConfirmedProps) {
  const [isAsking, setAsking] = useState(false);
  const change = useChange(act, () => {
    setAsking(false);
    onDone?.();
  });
  return (
    <>
      <Button variant="danger" aria-label={`${label} ${subject}`} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {isAsking && (
        <Dialog
          title={`${label} ${subject}?`}
          description={consequence}
          onClose={() => {
            setAsking(false);
            change.reset();
          }}
        >
          <ErrorNotice error={change.error} />
          <div className="dialog-actions">
            <Button onClick={() => setAsking(false)}>Keep</Button>
            <Button variant="danger" busy={change.isPending} onClick={() => change.mutate()}>
              {label}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
