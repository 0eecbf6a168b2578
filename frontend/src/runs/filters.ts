/** The list's filters. They have the same names in the page's address as in the API. */
const NAMES = ["search", "workflow", "status", "trigger", "since", "until", "failed_node", "test", "parent"] as const;

export type Filters = Record<(typeof NAMES)[number], string>;

export const filtersIn = (params: URLSearchParams) =>
  Object.fromEntries(NAMES.map((name) => [name, params.get(name) ?? ""])) as Filters;

/** A time as a `datetime-local` input holds it, in the browser's zone. */
export function asLocalInput(time: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  const pad = (part: number, width = 2) => String(part).padStart(width, "0");
  const day = `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
  return `${day}T${pad(date.getHours())}:${pad(date.getMinutes())}`;
}
