import type { Schemas } from "../api/types";
import { formatDuration, humanize } from "../ui/format";

type Summary = Schemas["RunSummary"];

export const TRIGGERS: Record<string, string> = {
  manual: "By hand",
  api: "API",
  webhook: "Webhook",
  schedule: "Schedule",
  form: "Form",
  batch: "Batch",
  parent: "Another run",
};

export const triggerLabel = (trigger: string) => TRIGGERS[trigger] ?? humanize(trigger);

export const versionLabel = (run: Summary) => (run.is_test ? "Test" : `v${run.version_number}`);

export const runDuration = ({ created_at, finished_at }: Summary) =>
  finished_at && formatDuration((Date.parse(finished_at) - Date.parse(created_at)) / 1000);

export const formatBytes = (bytes: number) =>
  bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export const formatTokens = (input: number, output: number) =>
  `${input.toLocaleString()} tokens in, ${output.toLocaleString()} out`;

/** The names of nodes by id. A run that moved to a newer version may have visited nodes that are gone. */
export type Titles = ReadonlyMap<string, string>;

export const titleIn = (titles: Titles, id: string) => titles.get(id) ?? id;

const MOST_NAMED = 5;

export function namesOf(titles: Titles, ids: string[]): string {
  const names = ids.slice(0, MOST_NAMED).map((id) => titleIn(titles, id));
  if (ids.length > MOST_NAMED) names.push(`${ids.length - MOST_NAMED} more`);
  return new Intl.ListFormat("en").format(names);
}

/** Events are timed to a tenth of a millisecond, so two may be no time apart. */
export const formatSpan = (seconds: number) => formatDuration(Math.max(seconds, 0.0001));
