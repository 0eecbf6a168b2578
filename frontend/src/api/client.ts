import { isObject, parseExactJson, parseReply, toJson, tryParseJson, type JsonObject } from "./json";

/** A refusal, with a message that can be shown as it is. Status 0 means that no reply came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: JsonObject,
  ) {
    super(typeof body.detail === "string" ? body.detail : `The server answered with status ${status}.`);
  }

  get isTemporary() {
    return this.status === 0 || this.status >= 500;
  }
}

/** The server's complaints, by the dotted path of the field. */
export function fieldErrors(error: unknown): Map<string, string> {
  const fields = error instanceof ApiError && isObject(error.body.fields) ? error.body.fields : {};
  return new Map(Object.entries(fields).map(([path, message]) => [path, String(message)]));
}

export type Filters = Record<string, string | undefined>;

/** Empty filters are left out. */
export const queryOf = (filters: Filters) =>
  String(new URLSearchParams(Object.entries(filters).filter((entry): entry is [string, string] => Boolean(entry[1]))));

export const withQuery = (path: string, filters: Filters) => [path, queryOf(filters)].filter(Boolean).join("?");

const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

async function request<Reply>(
  read: typeof parseReply,
  method: string,
  path: string,
  body?: unknown,
  idempotencyKey?: string,
): Promise<Reply> {
  const headers = new Headers({ Accept: "application/json", "X-CSRFToken": csrfToken() });
  // The browser names a form's type itself, with the boundary between its parts.
  if (!(body instanceof FormData)) headers.set("Content-Type", "application/json");
  if (idempotencyKey) headers.set("Idempotency-Key", idempotencyKey);
  let response: Response;
  let text: string;
  try {
    response = await fetch(`/api/${path}`, {
      method,
      headers,
      body: body === undefined || body instanceof Blob || body instanceof FormData ? body : toJson(body),
    });
    text = await response.text();
  } catch {
    throw new ApiError(0, { detail: "The server cannot be reached. Check your connection." });
  }
  const reply = tryParseJson(text, read);
  if (!response.ok) throw new ApiError(response.status, isObject(reply) ? reply : {});
  if (text && reply === undefined) throw new ApiError(0, { detail: "The server's reply could not be read." });
  return reply as Reply;
}

const client = (read: typeof parseReply) => ({
  get: <Reply>(path: string) => request<Reply>(read, "GET", path),
  post: <Reply>(path: string, body: unknown = {}, idempotencyKey?: string) =>
    request<Reply>(read, "POST", path, body, idempotencyKey),
  patch: <Reply>(path: string, body: unknown) => request<Reply>(read, "PATCH", path, body),
  put: <Reply>(path: string, body: unknown) => request<Reply>(read, "PUT", path, body),
  delete: (path: string) => request<void>(read, "DELETE", path),
});

/** Paths are relative to /api/. */
export const api = client(parseReply);

/** For documents that will be sent back: see `parseExactJson`. */
export const exactApi = client(parseExactJson);
