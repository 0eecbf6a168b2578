import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { Dialog } from "./Dialog";

export interface PickerOption {
  key: string;
  label: string;
  detail?: string;
  icon?: ReactNode;
  /** Runs once the picker has closed. */
  choose: () => void;
}

interface PickerProps {
  title: string;
  options: PickerOption[];
  /** For a caller that fetches options to match. */
  onSearch?: (text: string) => void;
  onClose: () => void;
}

const MOST_SHOWN = 100;

/** Matches in the label come before matches in the detail. */
export function matching<Option extends { label: string; detail?: string }>(options: Option[], search: string) {
  const wanted = search.trim().toLowerCase();
  const rank = ({ label, detail = "" }: Option) =>
    [
      label.toLowerCase().startsWith(wanted),
      label.toLowerCase().includes(wanted),
      detail.toLowerCase().includes(wanted),
    ].indexOf(true);
  return options.filter((option) => rank(option) >= 0).toSorted((one, other) => rank(one) - rank(other));
}

/** Type to narrow, arrows to move, Enter to choose. */
export function Picker({ title, options, onSearch, onClose }: PickerProps) {
  const id = useId();
  const [search, setSearch] = useState("");
  const [active, setActive] = useState(0);
  const shown = matching(options, search).slice(0, MOST_SHOWN);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  function choose(option: PickerOption | undefined) {
    if (!option) return;
    onClose();
    option.choose();
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % shown.length || 0);
    else if (event.key === "Enter") choose(shown[active]);
    else return;
    event.preventDefault();
  }
  return (
    <Dialog title={title} description="Type to search, then press Enter." onClose={onClose}>
      <input
        className="input"
        role="combobox"
        aria-label="Search"
        aria-expanded={shown.length > 0}
        aria-controls={id}
        aria-activedescendant={shown[active] && `${id}-${active}`}
        value={search}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setSearch(target.value);
          setActive(0);
          onSearch?.(target.value);
        }}
      />
      <div id={id} className="picker-options" role="listbox" aria-label={title} hidden={!shown.length}>
        {shown.map((option, index) => (
          <div
            key={option.key}
            id={`${id}-${index}`}
            className="picker-option row"
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setActive(index)}
            onClick={() => choose(option)}
          >
            {option.icon}
            <div className="grow">
              <div className="field-label truncate">{option.label}</div>
              <div className="field-hint truncate">{option.detail}</div>
            </div>
          </div>
        ))}
      </div>
      {!shown.length && <p className="muted">Nothing matches.</p>}
    </Dialog>
  );
}
