import type { Schemas } from "../api/types";
import { formatDuration } from "../ui/format";

const NOTHING = "–";

export const total = (runs: Schemas["RunCounts"]) => Object.values(runs).reduce((sum, count) => sum + count, 0);

export const duration = (seconds: number | null) => (seconds === null ? NOTHING : formatDuration(seconds));

export const compact = (count: number) =>
  count.toLocaleString(undefined, { notation: "compact", maximumFractionDigits: 1 });

/** Never rounds to 100% or 0%, which would hide that there were any others. */
export function percent(share: number | null): string {
  if (share === null) return NOTHING;
  const shown = share > 0 && share < 1 ? Math.min(Math.max(share, 0.001), 0.999) : share;
  return shown.toLocaleString(undefined, { style: "percent", maximumFractionDigits: 1 });
}
