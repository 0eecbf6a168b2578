/** How the inbox words things. */
import { asText, isObject } from "../api/json";
import type { Review, Schemas } from "../api/types";
import { humanize, plural } from "../ui/format";

export type Summary = Schemas["ReviewSummary"];
export type Choice = Schemas["ReviewChoice"];

export const PRIORITIES: Record<Summary["priority"], string> = {
  urgent: "Urgent",
  high: "High",
  normal: "Normal",
  low: "Low",
};

export const choiceLabel = ({ name, label }: Choice) => label || humanize(name);

export function outcomeLabel(review: Review, outcome: string): string {
  const choice = review.choices.find(({ name }) => name === outcome);
  return choice ? choiceLabel(choice) : humanize(outcome);
}

export function closingLabel({ status, outcome_label }: Summary): string {
  return {
    open: "Open",
    decided: humanize(outcome_label),
    timed_out: "Deadline passed",
    cancelled: "Cancelled",
    withdrawn: "Withdrawn",
    failed: "Run failed",
  }[status];
}

export const pathLabel = (path: unknown[]) =>
  path.map((key) => (typeof key === "number" ? `row ${key + 1}` : humanize(String(key)))).join(", ") || "Value";

/** Any value on one line. */
export function inWords(value: unknown): string {
  if (value === null || value === undefined || value === "") return "empty";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.map(inWords).join("; ") || "empty";
  if (!isObject(value)) return asText(value);
  return Object.entries(value)
    .map(([key, item]) => `${humanize(key)}: ${inWords(item)}`)
    .join(", ");
}

export function timeLeft(milliseconds: number): string {
  const minutes = milliseconds / 60_000;
  if (minutes < 1) return "Due now";
  if (minutes < 59.5) return `Due in ${Math.round(minutes)} min`;
  return minutes < 48 * 60
    ? `Due in ${Math.round(minutes / 60)} h`
    : `Due in ${plural(Math.round(minutes / 1440), "day")}`;
}
