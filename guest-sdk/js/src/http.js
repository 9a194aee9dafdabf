// One request and its response, over wasi:http.

import handler from "wasi:http/outgoing-handler@0.2.0";
import types from "wasi:http/types@0.2.0";
import { ready } from "./loop.js";

/**
 * @typedef {import("wasi:http/types@0.2.0").IncomingResponse} IncomingResponse
 * @typedef {object} Request
 * @property {import("stepwell:interpreter/urls").Parts} url
 * @property {string} method
 * @property {import("./headers.js").Headers} headers
 * @property {Uint8Array} [body]
 * @property {import("./abort.js").AbortSignal} [signal]
 */

const CHUNK = 1 << 16;
const METHODS = ["get", "head", "post", "put", "delete", "connect", "options", "trace", "patch"];
const METHODS_WITH_BODY = ["POST", "PUT", "PATCH"];

/** Bodies that are being read. The collector might free one before its stream, and that would trap. */
const reading = new Set();

/** @param {Request} request */
export async function exchange(request) {
  request.signal?.throwIfAborted();
  const { outgoing, body } = build(request);
  let future;
  try {
    future = handler.handle(outgoing, null);
  } catch (error) {
    body.drop();
    throw failure(request, /** @type {any} */ (error).payload);
  }
  try {
    await send(body, request);
    let outcome;
    while (!(outcome = future.get())) await ready(future, request.signal);
    if (outcome.val.tag === "err") throw failure(request, outcome.val.val);
    return received(outcome.val.val, request);
  } finally {
    future.drop();
  }
}

/** @param {Request} request */
function build({ url, method, headers, body }) {
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new TypeError(`cannot fetch ${url.protocol} URLs`);
  if (url.username || url.password) throw new TypeError("a URL cannot hold a login: use an Authorization header");
  const all = new Map([["accept", "*/*"], ...headers]);
  all.delete("content-length");
  if (body || METHODS_WITH_BODY.includes(method)) all.set("content-length", String(body?.length ?? 0));

  const fields = new types.Fields();
  for (const [name, value] of all) {
    const bytes = Uint8Array.from(value, (character) => character.charCodeAt(0));
    configure(fields, `the header ${name}`, () => fields.append(name, bytes));
  }
  const outgoing = new types.OutgoingRequest(fields);
  const tag = method.toLowerCase();
  configure(outgoing, `the method ${method}`, () =>
    outgoing.setMethod(METHODS.includes(tag) ? { tag } : { tag: "other", val: method }),
  );
  configure(outgoing, `the URL ${url.origin}${url.pathname}`, () => {
    outgoing.setScheme({ tag: url.protocol === "https:" ? "HTTPS" : "HTTP" });
    outgoing.setAuthority(url.host);
    outgoing.setPathWithQuery(url.pathname + url.search);
  });
  return { outgoing, body: outgoing.body() };
}

/** @type {(resource: { drop(): void }, what: string, set: () => void) => void} */
function configure(resource, what, set) {
  try {
    set();
  } catch {
    resource.drop();
    throw new TypeError(`a request cannot have ${what}`);
  }
}

/**
 * If the other end stops listening, the response says why, so errors of the stream are passed over.
 * @type {(body: import("wasi:http/types@0.2.0").OutgoingBody, request: Request) => Promise<void>}
 */
async function send(body, { body: bytes = new Uint8Array(), signal }) {
  const stream = body.write();
  try {
    for (let at = 0; at < bytes.length;) {
      const room = Math.min(stream.checkWrite(), CHUNK);
      if (room === 0) await ready(stream, signal);
      else stream.write(bytes.subarray(at, (at += room)));
    }
  } catch {
    stream.drop();
    body.drop();
    signal?.throwIfAborted();
    return;
  }
  stream.drop();
  types.OutgoingBody.finish(body, null);
}

/**
 * @param {IncomingResponse} response
 * @param {Request} request
 */
function received(response, request) {
  const fields = response.headers();
  const latin1 = (/** @type {Uint8Array} */ bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  const headers = fields.entries().map(([name, value]) => [name, latin1(value)]);
  fields.drop();
  return { status: response.status(), headers, chunks: chunks(response, request), discard: () => response.drop() };
}

/** @type {(response: IncomingResponse, request: Request) => AsyncGenerator<Uint8Array, void>} */
async function* chunks(response, request) {
  const body = response.consume();
  const stream = body.stream();
  const held = [stream, body, response];
  reading.add(held);
  try {
    for (let chunk; (chunk = read(stream, request));) {
      if (chunk.length > 0) yield chunk;
      else await ready(stream, request.signal);
    }
  } finally {
    reading.delete(held);
    for (const resource of held) resource.drop();
  }
}

/**
 * @param {import("wasi:io/streams@0.2.0").InputStream} stream
 * @param {Request} request
 */
function read(stream, request) {
  request.signal?.throwIfAborted();
  try {
    return stream.read(CHUNK);
  } catch (error) {
    const { tag, val: cause } = /** @type {any} */ (error).payload;
    if (tag === "closed") return undefined;
    const code = types.httpErrorCode(cause) ?? { tag: "internal-error", val: cause.toDebugString() };
    cause.drop();
    throw failure(request, code);
  }
}

/**
 * The message leaves out the query, which often holds a key.
 * @type {(request: Request, code: { tag: string, val?: unknown }) => TypeError}
 */
function failure({ method, url }, { tag, val }) {
  const words = tag.replaceAll("-", " ");
  const cause = typeof val === "string" ? val : typeof val === "number" ? `${words} (${val})` : words;
  return new TypeError(cause.includes(url.host) ? cause : `${method} ${url.origin}${url.pathname} failed: ${cause}`);
}
