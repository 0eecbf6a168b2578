/** What the inbox shows is in the address, so that it survives a reload and can be shared. */
import { useSearchParams } from "wouter";
import { queryOf } from "../api/client";

export const VIEWS = { todo: "To do", mine: "Mine", groups: "My groups", done: "Done", all: "All open" };
export type View = keyof typeof VIEWS;

/** Filters that only links from other pages set. Each shows as a button that removes it. */
export const LINKED = {
  source: "One batch",
  group: "One group",
  status: "One result",
  overdue: "Overdue",
  closed_since: "One period",
};
export const LINKED_NAMES = Object.keys(LINKED) as (keyof typeof LINKED)[];

const NARROWING = ["search", "workflow", "priority", ...LINKED_NAMES] as const;
export type Filters = Record<(typeof NARROWING)[number] | "sort", string> & { view: View };

export function useFilters() {
  const [params, setParams] = useSearchParams();
  const read = (name: string) => params.get(name) ?? "";
  const filters = {
    ...Object.fromEntries([...NARROWING, "sort"].map((name) => [name, read(name)])),
    view: Object.hasOwn(VIEWS, read("view")) ? read("view") : "todo",
  } as Filters;
  const change = (part: Partial<Filters>) => setParams(queryOf({ ...filters, ...part }), { replace: true });
  return {
    filters,
    change,
    isNarrowed: NARROWING.some((name) => filters[name]),
    clear: () => change(Object.fromEntries(NARROWING.map((name) => [name, ""]))),
    /** The address of a page of the inbox, with these filters kept. */
    hrefOf: (page?: string) => `/inbox${page ? `/${page}` : ""}${params.size ? `?${params}` : ""}`,
  };
}
