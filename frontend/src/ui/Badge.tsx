import { Ban, CircleCheck, CircleDashed, CirclePause, CircleX, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { RunStatus } from "../api/types";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "info";

export const STATUSES: Record<RunStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  queued: { label: "Queued", tone: "neutral", icon: CircleDashed },
  running: { label: "Running", tone: "info", icon: LoaderCircle },
  waiting: { label: "Waiting", tone: "warning", icon: CirclePause },
  succeeded: { label: "Succeeded", tone: "success", icon: CircleCheck },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  cancelled: { label: "Cancelled", tone: "neutral", icon: Ban },
};

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Count({ value }: { value: number | undefined }) {
  return value ? <span className="count">{value > 999 ? "999+" : value}</span> : null;
}

export function StatusIcon({ status, decorative }: { status: RunStatus; decorative?: boolean }) {
  const { icon: Icon, tone, label } = STATUSES[status];
  const name = decorative ? {} : { role: "img", "aria-label": label };
  return <Icon className={status === "running" ? "toned spin" : "toned"} data-tone={tone} {...name} />;
}

export function StatusBadge({ status }: { status: RunStatus }) {
  return (
    <Badge tone={STATUSES[status].tone}>
      <StatusIcon status={status} decorative />
      {STATUSES[status].label}
    </Badge>
  );
}
