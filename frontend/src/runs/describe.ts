import type { Schemas } from "../api/types";
import { formatDuration } from "../ui/format";

type Summary = Schemas["RunSummary"];

export const versionLabel = (run: Summary) => (run.is_test ? "Test" : `v${run.version_number}`);

export const runDuration = ({ created_at, finished_at }: Summary) =>
  finished_at && formatDuration((Date.parse(finished_at) - Date.parse(created_at)) / 1000);
