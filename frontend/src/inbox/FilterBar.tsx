import { useQuery } from "@tanstack/react-query";
import { CheckCheck, Inbox, ListFilter, SearchX, X } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useMay, useOpenReviewCount } from "../api/queries";
import type { Schemas } from "../api/types";
import { Button, EmptyState, IconButton, Options, SearchBox } from "../ui";
import { LINKED, LINKED_NAMES, useFilters, VIEWS, type Filters, type View } from "./filters";
import { PRIORITIES } from "./words";

const SORTS = { oldest: "Oldest first", due: "Due soonest", priority: "Most urgent" };
const MOST_COUNTED = 10_000;

export function FilterBar({ defaultSort }: { defaultSort: "newest" | "oldest" }) {
  const { filters, change } = useFilters();
  const [isExpanded, setExpanded] = useState(Boolean(filters.workflow || filters.priority));
  const seesAll = useMay("observe");
  const count = useOpenReviewCount().data;
  const counts: Partial<Record<View, number>> = { todo: count?.open, mine: count?.mine, groups: count?.groups };
  const views = (Object.keys(VIEWS) as View[]).filter((view) => seesAll || view !== "all");
  const sorts: Record<string, string> =
    defaultSort === "oldest"
      ? { "": SORTS.oldest, newest: "Newest first", due: SORTS.due, priority: SORTS.priority }
      : { "": "Newest first", ...SORTS };
  return (
    <div className="inbox-filters" data-expanded={isExpanded}>
      <div className="inbox-tabs" role="group" aria-label="Show">
        {views.map((view) => (
          <button key={view} type="button" aria-pressed={view === filters.view} onClick={() => change({ view })}>
            {VIEWS[view]}
            {Boolean(counts[view]) && <span>{counts[view] === MOST_COUNTED ? "9999+" : counts[view]}</span>}
          </button>
        ))}
      </div>
      <div className="row inbox-search">
        <SearchBox
          label="Search reviews"
          value={filters.search}
          onChange={(search) => change({ search: search.slice(0, 200) })}
        />
        {LINKED_NAMES.filter((name) => filters[name]).map((name) => (
          <Button key={name} icon={X} title="Remove this filter" onClick={() => change({ [name]: "" })}>
            {LINKED[name]}
          </Button>
        ))}
        <IconButton
          icon={ListFilter}
          label="Filter and sort"
          aria-expanded={isExpanded}
          onClick={() => setExpanded(!isExpanded)}
        />
      </div>
      {isExpanded && (
        <div className="inbox-selects">
          <WorkflowSelect />
          <Select label="Priority" name="priority" options={{ "": "Any priority", ...PRIORITIES }} />
          <Select label="Order" name="sort" options={sorts} />
        </div>
      )}
    </div>
  );
}

function WorkflowSelect() {
  const { data = [] } = useQuery({
    queryKey: ["reviewed-workflows"],
    queryFn: () => api.get<Schemas["ReviewedWorkflow"][]>("reviews/workflows/"),
  });
  return (
    <Select
      label="Workflow"
      name="workflow"
      options={{ "": "Any workflow", ...Object.fromEntries(data.map(({ id, name }) => [id, name])) }}
    />
  );
}

function Select({ label, name, options }: { label: string; name: keyof Filters; options: Record<string, string> }) {
  const { filters, change } = useFilters();
  return (
    <select
      className="input"
      aria-label={label}
      value={filters[name]}
      onChange={(event) => change({ [name]: event.target.value })}
    >
      <Options of={options} />
    </select>
  );
}

const WHEN_EMPTY: Record<View, [title: string, text: string]> = {
  todo: ["Nothing is waiting for you", "New reviews appear here as soon as they are asked."],
  mine: ["Nothing is yours alone", "Reviews given to you by name, and those you claim, appear here."],
  groups: ["Your groups have nothing open", "Reviews that you share with colleagues appear here."],
  done: ["Nothing is done yet", "Reviews are kept here once they are decided."],
  all: ["No review is open", "Everyone's open reviews appear here."],
};

export function NoReviews() {
  const { filters, isNarrowed, clear } = useFilters();
  const [title, text] = WHEN_EMPTY[filters.view];
  return isNarrowed ? (
    <EmptyState icon={SearchX} title="No review matches" action={<Button onClick={clear}>Clear the filters</Button>}>
      Nothing under “{VIEWS[filters.view]}” fits your search and filters.
    </EmptyState>
  ) : (
    <EmptyState icon={filters.view === "done" ? Inbox : CheckCheck} title={title}>
      {text}
    </EmptyState>
  );
}
