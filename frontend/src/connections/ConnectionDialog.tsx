import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldErrors } from "../api/client";
import { useMay } from "../api/queries";
import { Button, Dialog, ErrorNotice, Field, Notice, Options, SaveActions, Segmented, toast, Toggle } from "../ui";
import "./connections.css";
import { asConfig, asTyped, KINDS, type ConfigField, type Kind, type Typed } from "./kinds";
import { refreshConnections, type Connection } from "./queries";

const KIND_LABELS = { model: "Model", http: "HTTP", mcp: "MCP", smtp: "E-mail" };

interface ConnectionDialogProps {
  /** Without one, the dialog adds a connection. */
  connection?: Connection;
  /** The only kind that may be added. */
  only?: Kind;
  onSaved?: (connection: Connection) => void;
  onClose: () => void;
}

export default function ConnectionDialog({ connection, only, onSaved, onClose }: ConnectionDialogProps) {
  const [kind, setKind] = useState(connection?.kind ?? only ?? "model");
  const [name, setName] = useState(connection?.name ?? "");
  const [edits, setEdits] = useState<Typed>(connection ? asTyped(connection.config) : {});
  // Undefined keeps the stored secret, and an empty one removes it.
  const [secret, setSecret] = useState<string>();
  const [allowedInTests, allowInTests] = useState(connection?.allowed_in_tests ?? true);
  const isAdmin = useMay("administer");
  const { label, about, fields, initial, secret: secretLabel } = KINDS[kind];
  const typed = { ...initial, ...edits };
  const save = useMutation({
    gcTime: 0,
    mutationFn() {
      const body = { name, config: asConfig(kind, typed), secret, allowed_in_tests: allowedInTests };
      return connection
        ? api.patch<Connection>(`connections/${connection.id}/`, body)
        : api.post<Connection>("connections/", { ...body, kind });
    },
    async onSuccess(saved) {
      await refreshConnections();
      toast(`Saved ${saved.name}`);
      onSaved?.(saved);
      onClose();
    },
  });
  const errors = fieldErrors(save.error);
  const errorOf = (field: string) => [...errors].find(([path]) => `${path}.`.startsWith(`config.${field}.`))?.[1];
  const keepsSecret = connection?.has_secret && secret !== "";

  return (
    <Dialog
      title={connection ? connection.name : only ? `New connection: ${label}` : "New connection"}
      description={about}
      onClose={onClose}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          save.mutate();
        }}
      >
        {!connection && !only && (
          <Segmented
            label="Kind"
            value={kind}
            options={KIND_LABELS}
            onChange={(next) => {
              setKind(next);
              save.reset();
            }}
          />
        )}
        <Field label="Name" error={errors.get("name")}>
          {(control) => (
            <input {...control} className="input" autoFocus value={name} onChange={(e) => setName(e.target.value)} />
          )}
        </Field>
        {fields(typed).map((field) => (
          <ConfigInput
            key={field.name}
            field={field}
            value={typed[field.name] ?? ""}
            error={errorOf(field.name)}
            onChange={(value) => setEdits({ ...edits, [field.name]: value })}
          />
        ))}
        <Field label={secretLabel} error={errors.get("secret")} hint="It is encrypted, and nobody can read it back.">
          {(control) => (
            <div className="row">
              <input
                {...control}
                className="input grow"
                type="password"
                autoComplete="new-password"
                placeholder={
                  keepsSecret ? "Saved. Type to replace it." : kind === "http" ? "" : "If the server needs one"
                }
                value={secret ?? ""}
                onChange={(event) => setSecret(event.target.value || undefined)}
              />
              {keepsSecret && kind !== "http" && <Button onClick={() => setSecret("")}>Remove</Button>}
            </div>
          )}
        </Field>
        {isAdmin && (
          <div className="connection-toggle">
            <Field label="Test runs may use it" hint="Turn this off for a system that a test must never touch.">
              {(control) => <Toggle {...control} checked={allowedInTests} onCheckedChange={allowInTests} />}
            </Field>
          </div>
        )}
        {errors.has("config") && <Notice tone="danger">{errors.get("config")}</Notice>}
        {!errors.size && <ErrorNotice error={save.error} />}
        <SaveActions busy={save.isPending} onCancel={onClose} />
      </form>
    </Dialog>
  );
}

interface ConfigInputProps {
  field: ConfigField;
  value: string;
  error: string | undefined;
  onChange: (value: string) => void;
}

function ConfigInput({ field: { label, hint, example, options, lines }, value, error, onChange }: ConfigInputProps) {
  const shared = {
    className: "input",
    value,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) =>
        options ? (
          <select {...control} {...shared}>
            <Options of={options} />
          </select>
        ) : lines ? (
          <textarea {...control} {...shared} rows={1} spellCheck={false} />
        ) : (
          <input {...control} {...shared} placeholder={example} autoComplete="off" spellCheck={false} />
        )
      }
    </Field>
  );
}
