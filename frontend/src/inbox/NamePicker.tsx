import "./names.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Braces, Plus, User, Users, X } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import type { ControlProps } from "../ui/Field";

const MOST_SUGGESTIONS = 6;

interface NamePickerProps {
  of: "people" | "groups";
  control: Partial<ControlProps>;
  names: string[];
  onChange: (names: string[]) => void;
  allowsExpressions?: boolean;
}

const isExpression = (name: string) => name.includes("{{");

/** Chooses people by user name, or groups by name. */
export function NamePicker({ of, control, names, onChange, allowsExpressions }: NamePickerProps) {
  const [typed, setTyped] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const search = typed.trim();
  const isFormula = Boolean(allowsExpressions) && isExpression(search);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["assignees", search],
    queryFn: () => api.get<Schemas["Assignees"]>(`reviews/assignees/?${new URLSearchParams({ search })}`),
    placeholderData: keepPreviousData,
    enabled: !isFormula,
  });
  const known =
    of === "people"
      ? data?.people.map(({ username, name }) => ({ value: username, label: name }))
      : data?.groups.map(({ name }) => ({ value: name, label: name }));
  const found = isFormula ? [{ value: search, label: search }] : (known ?? []);
  const suggestions = found.filter(({ value }) => !names.includes(value)).slice(0, MOST_SUGGESTIONS);
  const iconOf = (name: string) => (isExpression(name) ? <Braces /> : of === "people" ? <User /> : <Users />);

  function add(name: string) {
    onChange([...names, name]);
    setTyped("");
  }

  function addFirstOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (search && suggestions[0] && (isFormula || !isPlaceholderData)) add(suggestions[0].value);
  }

  return (
    <div className="names">
      {names.map((name) => (
        <span key={name} className="name">
          {iconOf(name)}
          <span className="truncate">{name}</span>
          <button
            type="button"
            aria-label={`Remove ${name}`}
            onClick={() => onChange(names.filter((other) => other !== name))}
          >
            <X />
          </button>
        </span>
      ))}
      <input
        {...control}
        ref={input}
        className="input"
        autoComplete="off"
        maxLength={200}
        placeholder={`Find ${of}${allowsExpressions ? ", or {{ expression }}" : ""}`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={addFirstOnEnter}
        onBlur={() => isFormula && suggestions[0] && add(search)}
      />
      {suggestions.map(({ value, label }) => (
        <button
          key={value}
          type="button"
          className="name"
          aria-label={`Add ${label}`}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => {
            add(value);
            input.current?.focus();
          }}
        >
          <Plus />
          <span className="truncate">{label}</span>
          {label.toLowerCase() !== value.toLowerCase() && <span className="muted">{value}</span>}
        </button>
      ))}
      {error && <p className="field-error">{error.message}</p>}
      {search && known && !found.length && (
        <p className="field-hint">
          No {of} match “{search}”.
        </p>
      )}
    </div>
  );
}
