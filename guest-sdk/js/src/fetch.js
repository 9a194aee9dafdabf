// The host follows no redirect: each comes back here and goes out as a new request, which the host checks anew.

import { AbortSignal } from "./abort.js";
import { toText } from "./arguments.js";
import { atCaller } from "./failure.js";
import { Headers } from "./headers.js";
import { exchange } from "./http.js";
import { bodyBytes, Response, setBody } from "./response.js";
import { parseUrl } from "./url.js";

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;
const BODY_HEADERS = ["content-type", "content-encoding", "content-language", "content-location"];
const CREDENTIAL_HEADERS = ["authorization", "cookie"];

/** @type {(url: unknown, options?: any) => Promise<Response>} */
export const fetch = (url, options) => fetchFrom(undefined, url, options);

/** @type {(base: string | undefined, url: unknown, options?: any) => Promise<Response>} */
export const fetchFrom = (base, url, options) => atCaller(follow(base, url, options ?? {}));

/** @type {typeof fetchFrom} */
async function follow(base, target, options) {
  const { redirect = "follow" } = options;
  const signal = options.signal ?? undefined;
  if (signal && !(signal instanceof AbortSignal)) throw new TypeError("the signal must be an AbortSignal");
  const headers = new Headers(options.headers);
  let url = parseUrl(target, base);
  let method = toText(options.method ?? "GET").toUpperCase();
  let body = bodyBytes(options.body, headers);
  if (body && (method === "GET" || method === "HEAD")) throw new TypeError(`a ${method} request cannot have a body`);

  for (let redirects = 0; ; redirects++) {
    const answer = await exchange({ url, method, headers, body, signal });
    const response = new Response(null, answer);
    const location = REDIRECTS.includes(answer.status) ? response.headers.get("location") : null;
    if (location === null || redirect === "manual") {
      setBody(response, answer.chunks);
      return Object.assign(response, { url: url.href.split("#")[0], redirected: redirects > 0 });
    }
    answer.discard();
    if (redirect === "error")
      throw new TypeError(`${url.origin}${url.pathname} redirects, and \`redirect\` is "error"`);
    if (redirects === MAX_REDIRECTS) throw new TypeError(`${url.origin}${url.pathname}: too many redirects`);

    if (answer.status === 303 ? method !== "HEAD" : answer.status <= 302 && method === "POST") {
      [method, body] = ["GET", undefined];
      for (const name of BODY_HEADERS) headers.delete(name);
    }
    const next = parseUrl(location, url.href);
    if (next.origin !== url.origin) for (const name of CREDENTIAL_HEADERS) headers.delete(name);
    url = next;
  }
}
