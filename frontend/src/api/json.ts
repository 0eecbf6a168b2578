/** JSON that keeps large integers: beyond 2^53 they are bigints. Use this, never the global `JSON`, for users' data. */
import { isInteger, LosslessNumber, parse, stringify } from "lossless-json";

export type JsonObject = Record<string, unknown>;

function readNumber(text: string): number | bigint {
  const value = Number(text);
  if (isInteger(text) && !Number.isSafeInteger(value)) return BigInt(text);
  if (!Number.isFinite(value)) throw new SyntaxError(`The number ${text} is too large`);
  return value;
}

export const parseJson = (text: string): unknown => parse(text, null, readNumber);

/** The browser's own parser is several times faster, and loses nothing from the server's JSON with no long numbers. */
export const parseReply = (text: string): unknown => (/\d{16}/.test(text) ? parseJson(text) : JSON.parse(text));

/**
 * For what is edited and sent back. JavaScript cannot tell 10.0 from 10, so such a number is kept as the
 * symbol for its text: unlike an object, it is never taken for a container.
 */
export const parseExactJson = (text: string): unknown =>
  parse(text, null, (digits) => {
    const value = readNumber(digits);
    return Number.isInteger(value) && !isInteger(digits) ? Symbol.for(digits) : value;
  });

const written = (_: string, value: unknown) =>
  typeof value === "symbol" ? new LosslessNumber(value.description!) : value;

/** Undefined when the text is not JSON. */
export function tryParseJson(text: string, read = parseJson): unknown {
  try {
    return read(text);
  } catch {
    return undefined;
  }
}

export const toJson = (value: unknown, indent?: number): string => stringify(value, written, indent) ?? "null";

export const sameJson = (one: unknown, other: unknown) => one === other || toJson(one) === toJson(other);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isNumber = (value: unknown): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

export const asText = (value: unknown): string => (typeof value === "string" ? value : toJson(value));
