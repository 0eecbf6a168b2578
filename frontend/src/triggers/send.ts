import { ApiError } from "../api/client";
import { isObject, toJson, tryParseJson } from "../api/json";

/** For the requests that `api` cannot make: uploads, and those with an idempotency key. */
export async function send<Reply>(method: string, path: string, body: FormData | object, key?: string) {
  const headers = new Headers({ "X-CSRFToken": /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "" });
  if (key) headers.set("Idempotency-Key", key);
  if (!(body instanceof FormData)) headers.set("Content-Type", "application/json");
  const answer = await fetch(`/api/${path}`, { method, headers, body: body instanceof FormData ? body : toJson(body) })
    .then(async (response) => ({ response, reply: tryParseJson(await response.text()) }))
    .catch(() => undefined);
  if (!answer) throw new ApiError(0, { detail: "The server cannot be reached. Check your connection and try again." });
  const { response, reply } = answer;
  if (!response.ok || !isObject(reply)) throw new ApiError(response.status, isObject(reply) ? reply : {});
  return reply as Reply;
}
