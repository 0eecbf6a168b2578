import { ApiError } from "../../api/client";
import type { FileQuestion } from "../queries";
import { randomKey } from "../queries";

const MAX_BYTES = 9_900_000; // the request's limit is 10 MB

/** How to read the file. Besides these, the answer to each question goes under its option's name. */
export interface ReadOptions {
  [option: string]: unknown;
  sheet?: string;
  header_row?: number;
  columns?: Record<string, number | null>;
}

export interface Upload {
  id: string;
  file: File;
}

/** A copy, so that what starts is what was previewed even if the file is saved again meanwhile. */
export async function takeFile(file: File): Promise<Upload> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than 9.9 MB. Split it into several batches.`);
  if (file.size === 0) throw new Error(`${file.name} is empty.`);
  return { id: randomKey(), file: new File([await file.arrayBuffer()], file.name) };
}

export function formOf({ file }: Upload, options: ReadOptions, more: Record<string, string> = {}) {
  const form = new FormData();
  form.set("file", file);
  for (const [name, value] of Object.entries({ options: JSON.stringify(options), ...more })) form.set(name, value);
  return form;
}

export const questionsIn = (error: Error | null) =>
  error instanceof ApiError && Array.isArray(error.body.questions) ? (error.body.questions as FileQuestion[]) : [];

export function answered(options: ReadOptions, option: string, value: string): ReadOptions {
  if (option === "sheet") return { encoding: options.encoding, sheet: value };
  if (option === "header_row") return { ...options, columns: undefined, header_row: value ? Number(value) : undefined };
  return { ...options, [option]: value };
}
