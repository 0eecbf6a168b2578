import { ChevronsUpDown, X } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Button, Options, SearchBox, STATUSES } from "../ui";
import { WorkflowPicker } from "../workflows/WorkflowPicker";
import { TRIGGERS } from "./describe";
import { asLocalInput, type Filters } from "./filters";

const TYPING_PAUSE_MS = 250;
const STATUS_LABELS = Object.fromEntries(Object.entries(STATUSES).map(([status, { label }]) => [status, label]));
const TESTS = { false: "Without tests", true: "Only tests" };
const PERIODS = { 1: "Last hour", 24: "Last 24 hours", 168: "Last 7 days", 720: "Last 30 days", custom: "Between…" };

interface RunFiltersProps {
  filters: Filters;
  onChange: (change: Partial<Filters>) => void;
}

export function RunFilters({
  filters,
  workflowName,
  onChange,
}: RunFiltersProps & { workflowName: string | undefined }) {
  const bound = (name: keyof Filters) => ({
    value: filters[name],
    onChange: (value: string) => onChange({ [name]: value }),
  });
  return (
    <div className="run-filters row" role="search">
      <Search {...bound("search")} />
      <WorkflowChoice name={workflowName} {...bound("workflow")} />
      <Choice label="Status" any="Any status" options={STATUS_LABELS} {...bound("status")} />
      <Choice label="Trigger" any="Any trigger" options={TRIGGERS} {...bound("trigger")} />
      <Choice label="Tests" any="With tests" options={TESTS} {...bound("test")} />
      <Period filters={filters} onChange={onChange} />
      {filters.failed_node && (
        <Button icon={X} title="Remove this filter" onClick={() => onChange({ failed_node: "" })}>
          Failed at {filters.failed_node}
        </Button>
      )}
      {filters.parent && (
        <Button icon={X} title="Remove this filter" onClick={() => onChange({ parent: "" })}>
          Children of one run
        </Button>
      )}
    </div>
  );
}

interface Bound {
  value: string;
  onChange: (value: string) => void;
}

function Search({ value, onChange }: Bound) {
  const [typed, setTyped] = useState<string>();
  const send = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const pause = setTimeout(() => send(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(pause);
  }, [typed]);
  return <SearchBox label="Search titles, errors and ids" value={typed ?? value} onChange={setTyped} />;
}

/** There may be too many for a list, so the server searches them. */
function WorkflowChoice({ name, value, onChange }: Bound & { name: string | undefined }) {
  const [isChoosing, setChoosing] = useState(false);
  return (
    <>
      {value ? (
        <Button icon={X} title="Remove this filter" onClick={() => onChange("")}>
          <span className="truncate">{name ?? "One workflow"}</span>
        </Button>
      ) : (
        <Button icon={ChevronsUpDown} onClick={() => setChoosing(true)}>
          Any workflow
        </Button>
      )}
      {isChoosing && <WorkflowPicker onChoose={({ id }) => onChange(id)} onClose={() => setChoosing(false)} />}
    </>
  );
}

type ChoiceProps = Bound & { label: string; any: string; options: Record<string, string> };

function Choice({ label, any, options, value, onChange }: ChoiceProps) {
  return (
    <select className="input" aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">{any}</option>
      {value && !Object.hasOwn(options, value) && <option value={value}>One {label.toLowerCase()}</option>}
      <Options of={options} />
    </select>
  );
}

/** The address holds fixed times, so that a shared link shows the same runs tomorrow. */
function Period({ filters: { since, until }, onChange }: RunFiltersProps) {
  const [picked, setPicked] = useState({ period: "", since: "" });
  const isAsPicked = picked.since === since && !until;
  const period = isAsPicked ? picked.period : since || until ? "custom" : "";

  function pick(next: string) {
    const hours = Number(next);
    const start = hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : next && since;
    setPicked({ period: next, since: start });
    onChange({ since: start, until: "" });
  }
  const moment = (name: "since" | "until", label: string, value: string) => (
    <label className="row muted">
      {label}
      <input
        className="input"
        type="datetime-local"
        max="9999-01-01T00:00"
        value={asLocalInput(value)}
        onChange={({ target }) => {
          setPicked({ period: "custom", since: "" });
          onChange({ [name]: target.value && new Date(target.value).toISOString() });
        }}
      />
    </label>
  );
  return (
    <>
      <Choice label="Started" any="Any time" options={PERIODS} value={period} onChange={pick} />
      {period === "custom" && (
        <div className="row">
          {moment("since", "From", since)}
          {moment("until", "Until", until)}
        </div>
      )}
    </>
  );
}
