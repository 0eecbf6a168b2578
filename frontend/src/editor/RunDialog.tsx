import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { fieldErrors } from "../api/client";
import { tryParseJson } from "../api/json";
import { Button, Dialog, ErrorNotice, Field, humanize, Toggle } from "../ui";
import { useDraft, useEditor } from "./context";
import { differsFromPublished, startRun } from "./publishing";
import { declaredFields, readInput, type DeclaredField } from "./runInput";

export function RunDialog({ onClose }: { onClose: () => void }) {
  const { draft } = useEditor();
  const [, navigate] = useLocation();
  const document = useDraft((state) => state.document);
  const hasChanges = useDraft(differsFromPublished);
  const fields = declaredFields(document);
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const [json, setJson] = useState("{}");
  const input = fields.length ? readInput(fields, typed) : tryParseJson(json);
  const start = useMutation({
    mutationFn: ({ test }: { test: boolean }) => startRun(draft, input, test),
    onSuccess: (run) => navigate(`/runs/${run.id}`),
  });
  const errors = fieldErrors(start.error);
  const isBlocked = input === undefined || start.isPending;

  return (
    <Dialog
      title={`Run ${document.name ?? "the workflow"}`}
      description="A test publishes nothing, and only you see its reviews. Both make real calls to outside services."
      onClose={onClose}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate({ test: false });
        }}
      >
        {fields.map((field) => (
          <InputField
            key={field.name}
            field={field}
            text={typed.get(field.name) ?? ""}
            error={errors.get(field.name)}
            onChange={(text) => setTyped(new Map(typed).set(field.name, text))}
          />
        ))}
        {!fields.length && (
          <Field
            label="Input (JSON)"
            hint="Add input fields to the start node to get a form here."
            error={input === undefined ? 'This is not JSON yet. An example: {"total": 250}' : undefined}
          >
            {(control) => (
              <textarea
                {...control}
                className="input code tall"
                spellCheck={false}
                value={json}
                onChange={(event) => setJson(event.target.value)}
              />
            )}
          </Field>
        )}
        {!fields.some(({ name }) => errors.has(name)) && <ErrorNotice error={start.error} />}
        <div className="dialog-actions">
          <Button icon={FlaskConical} disabled={isBlocked} onClick={() => start.mutate({ test: true })}>
            Test draft
          </Button>
          <Button type="submit" variant="primary" icon={Play} disabled={isBlocked}>
            {hasChanges ? "Publish and run" : "Run"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

const PLACEHOLDERS: Record<string, string> = {
  number: "A number",
  integer: "A whole number",
  list: '["a", "b"]',
  object: '{"name": "value"}',
};

function InputField({
  field,
  text,
  error,
  onChange,
}: {
  field: DeclaredField;
  text: string;
  error?: string;
  onChange: (text: string) => void;
}) {
  const { name, label, type = "text", required = true } = field;
  return (
    <Field label={(label || humanize(name)) + (required ? "" : " (optional)")} hint={field.help} error={error}>
      {(control) => {
        const shared = { ...control, value: text, placeholder: PLACEHOLDERS[type] };
        if (type === "boolean")
          return (
            <Toggle {...control} checked={text === "true"} onCheckedChange={(checked) => onChange(String(checked))} />
          );
        if (type === "choice")
          return (
            <select {...control} className="input" value={text} onChange={(event) => onChange(event.target.value)}>
              <option value="">Choose…</option>
              {field.choices?.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          );
        if (type === "list" || type === "object")
          return (
            <textarea {...shared} className="input code tall" onChange={(event) => onChange(event.target.value)} />
          );
        return (
          <input
            {...shared}
            className="input"
            type={type === "date" ? "date" : "text"}
            onChange={(event) => onChange(event.target.value)}
          />
        );
      }}
    </Field>
  );
}
