import type { ComponentProps, ReactNode } from "react";
import { fieldErrors } from "../api/client";
import { Button, ErrorNotice, Field } from "../ui";

export type Values = Record<string, FormDataEntryValue>;

export const changedIn = (values: Values, shown: Record<string, unknown>): Values =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== shown[name]));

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
