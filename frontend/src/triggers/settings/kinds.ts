import { CalendarClock, ClipboardList, Webhook, type LucideIcon } from "lucide-react";
import type { TriggerKind, TriggerSettings } from "../queries";

interface KindInfo {
  label: string;
  icon: LucideIcon;
  purpose: string;
  /** Every setting that its dialog edits, with the value that a new one starts from. */
  defaults: TriggerSettings;
}

export const KINDS: Record<TriggerKind, KindInfo> = {
  webhook: {
    label: "Webhook",
    icon: Webhook,
    purpose: "Another system starts a run by posting to a secret address.",
    defaults: {
      name: "",
      returns_output: false,
      wait_seconds: 30,
      runs_per_minute: 600,
      max_kilobytes: 1000,
      idempotency_header: "Idempotency-Key",
      signature_header: "X-Signature-256",
      callback_url: "",
    },
  },
  schedule: {
    label: "Schedule",
    icon: CalendarClock,
    purpose: "A run starts at set times, in the time zone that you choose.",
    defaults: {
      name: "",
      cron: "0 9 * * 1-5",
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      missed: "run_once",
      input: {},
    },
  },
  form: {
    label: "Form",
    icon: ClipboardList,
    purpose: "A person starts a run by filling in the start node’s fields.",
    defaults: { name: "", description: "", is_public: false, returns_output: false, runs_per_minute: 60 },
  },
};

export const inZone = (at: string, timeZone: string | undefined) =>
  new Date(at).toLocaleString(undefined, {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
