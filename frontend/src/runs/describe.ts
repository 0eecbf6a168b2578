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

export const formatMoment = (at: string | number) =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
