import { Search } from "lucide-react";
import { Switch, ToggleGroup } from "radix-ui";
import { useId, type ReactNode } from "react";

export interface ControlProps {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
  "aria-label": string | undefined;
}

interface FieldProps {
  label: string;
  hideLabel?: boolean;
  hint?: ReactNode;
  error?: string;
  /** Spread the argument on the control, to tie it to the label, hint and error. */
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, hideLabel, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  return (
    <div className="field">
      {!hideLabel && (
        // A code editor is no form control, so it is named by this id and focused by hand.
        <label
          id={`${id}-label`}
          className="field-label"
          htmlFor={id}
          onClick={() => document.getElementById(id)?.focus()}
        >
          {label}
        </label>
      )}
      {children({
        id,
        "aria-invalid": Boolean(error),
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-label": hideLabel ? label : undefined,
      })}
      {note && (
        <p id={`${id}-note`} className={error ? "field-error" : "field-hint"}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Toggle(props: Switch.SwitchProps) {
  return (
    <Switch.Root className="toggle" {...props}>
      <Switch.Thumb />
    </Switch.Root>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

export function SearchBox({ label, value, onChange }: ChoiceProps<string>) {
  return (
    <div className="search">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  options,
}: ChoiceProps<Value> & { options: Record<Value, string> }) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
    >
      {Object.entries<string>(options).map(([option, text]) => (
        <ToggleGroup.Item key={option} value={option}>
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
