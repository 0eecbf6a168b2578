import type { AppRoute } from "./route";

const areas = import.meta.glob<AppRoute[]>(["../*/routes.{ts,tsx}", "!./*"], { eager: true, import: "routes" });

/** The order of the navigation. A user's home is the first page that they may open. */
const ORDER = ["workflows", "editor", "triggers", "runs", "inbox", "dashboard", "connections", "notices", "accounts"];

function place(file: string): number {
  const index = ORDER.indexOf(file.split("/")[1] ?? "");
  return index < 0 ? ORDER.length : index;
}

export const routes = Object.entries(areas)
  .toSorted(([one], [other]) => place(one) - place(other))
  .flatMap(([, own]) => own);
