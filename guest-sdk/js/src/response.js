import { asBytes, describe } from "./arguments.js";
import { atCaller } from "./failure.js";
import { Headers } from "./headers.js";
import { URLSearchParams } from "./query.js";
import { concatenate, encode, TextDecoder } from "./text.js";

/** @typedef {AsyncGenerator<Uint8Array, void>} Chunks */

/** wasi:http does not pass on the server's phrase, so these stand in for it. */
const STATUS_TEXTS = {
  200: "OK",
  201: "Created",
  202: "Accepted",
  204: "No Content",
  206: "Partial Content",
  301: "Moved Permanently",
  302: "Found",
  303: "See Other",
  304: "Not Modified",
  307: "Temporary Redirect",
  308: "Permanent Redirect",
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  408: "Request Timeout",
  409: "Conflict",
  410: "Gone",
  422: "Unprocessable Content",
  429: "Too Many Requests",
  500: "Internal Server Error",
  502: "Bad Gateway",
  503: "Service Unavailable",
  504: "Gateway Timeout",
};

/** @type {(response: Response, chunks: Chunks) => void} */
export let setBody;

/**
 * A body as bytes. Its kind gives the headers a content type, if they have none.
 * @type {(body: unknown, headers: Headers) => Uint8Array | undefined}
 */
export function bodyBytes(body, headers) {
  if (body === undefined || body === null) return undefined;
  const isForm = body instanceof URLSearchParams;
  if (typeof body === "string" || isForm) {
    const type = isForm ? "application/x-www-form-urlencoded" : "text/plain";
    if (!headers.has("content-type")) headers.set("content-type", `${type};charset=UTF-8`);
    return encode(String(body));
  }
  const bytes = asBytes(body);
  if (bytes) return bytes.slice();
  throw new TypeError(`a body is a string, bytes or URLSearchParams, not ${describe(body)}: for JSON, stringify it`);
}

/** @type {(chunks: Uint8Array[] | Promise<Uint8Array[]>) => Chunks} */
async function* replay(chunks) {
  for (const chunk of await chunks) yield chunk.slice();
}

/** @param {Uint8Array} bytes */
const decode = (bytes) => new TextDecoder().decode(bytes);

export class Response {
  /** @type {Chunks} */
  #chunks;
  #used = false;
  url = "";
  redirected = false;

  /**
   * @param {unknown} [body]
   * @param {{ status?: number, statusText?: string, headers?: unknown }} [options]
   */
  constructor(body, { status = 200, statusText, headers } = {}) {
    this.status = status;
    this.ok = status >= 200 && status < 300;
    this.statusText = statusText ?? /** @type {Record<number, string>} */ (STATUS_TEXTS)[status] ?? "";
    this.headers = new Headers(headers);
    const bytes = bodyBytes(body, this.headers);
    this.#chunks = replay(bytes ? [bytes] : []);
  }

  static {
    setBody = (response, chunks) => void (response.#chunks = chunks);
  }

  /** @type {(value: unknown, options?: { status?: number, headers?: unknown }) => Response} */
  static json(value, options) {
    const headers = new Headers(options?.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...options, headers });
  }

  #take() {
    if (this.#used) throw new TypeError("the response's body has been read already");
    this.#used = true;
    return this.#chunks;
  }

  /** @type {<T>(convert: (bytes: Uint8Array) => T) => Promise<T>} */
  #whole(convert) {
    const read = async () => convert(concatenate(await Array.fromAsync(this.#take())));
    return atCaller(read());
  }

  get bodyUsed() {
    return this.#used;
  }

  /** The part of a ReadableStream that reads. */
  get body() {
    const cancel = async () => {
      this.#used = true;
      await this.#chunks.return();
    };
    return {
      [Symbol.asyncIterator]: () => this.#take(),
      cancel,
      getReader: () => {
        const chunks = this.#take();
        return { read: () => chunks.next(), cancel, releaseLock() {} };
      },
    };
  }

  bytes() {
    return this.#whole((bytes) => bytes);
  }

  arrayBuffer() {
    return this.#whole((bytes) => bytes.buffer);
  }

  text() {
    return this.#whole(decode);
  }

  json() {
    return this.#whole((bytes) => JSON.parse(decode(bytes)));
  }

  clone() {
    const chunks = Array.fromAsync(this.#take());
    const copy = Object.assign(new Response(), this, { headers: new Headers(this.headers) });
    this.#used = false;
    this.#chunks = replay(chunks);
    copy.#chunks = replay(chunks);
    return copy;
  }
}
