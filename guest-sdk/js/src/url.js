import host from "stepwell:interpreter/urls";
import { toText } from "./arguments.js";
import { shown } from "./inspect.js";
import { linkedParams, reloadParams } from "./query.js";

/** @typedef {import("stepwell:interpreter/urls").Parts} Parts */

/** @type {(url: unknown, base: unknown) => Parts | null} */
const tryParse = (url, base) => host.parse(toText(url), base === undefined ? null : toText(base), null);

/** @type {(url: unknown, base?: unknown) => Parts} */
export function parseUrl(url, base) {
  const parts = tryParse(url, base);
  if (!parts) throw new TypeError(`"${url}" is not a valid URL`);
  return parts;
}

export class URL {
  #parts;
  /** @type {import("./query.js").URLSearchParams | undefined} */
  #params;

  /**
   * @param {unknown} url
   * @param {unknown} [base]
   */
  constructor(url, base) {
    this.#parts = parseUrl(url, base);
  }

  /** @type {(url: unknown, base?: unknown) => boolean} */
  static canParse = (url, base) => tryParse(url, base) !== null;

  /** @type {(url: unknown, base?: unknown) => URL | null} */
  static parse = (url, base) => (URL.canParse(url, base) ? new URL(url, base) : null);

  static {
    const names = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
    for (const name of /** @type {(keyof Parts)[]} */ (names)) {
      Object.defineProperty(this.prototype, name, {
        /** @this {URL} */
        get() {
          return this.#parts[name];
        },
        /** @this {URL} */
        set(value) {
          this.#change(name, value);
          if (name === "search" && this.#params) reloadParams(this.#params, this.#parts.search);
        },
      });
    }
  }

  /** @type {(name: string, value: unknown) => void} */
  #change(name, value) {
    this.#parts = host.parse(this.#parts.href, null, [name, toText(value)]) ?? this.#parts;
  }

  get href() {
    return this.#parts.href;
  }

  set href(url) {
    this.#parts = parseUrl(url);
    if (this.#params) reloadParams(this.#params, this.#parts.search);
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams() {
    return (this.#params ??= linkedParams(this.#parts.search, (query) => this.#change("search", query)));
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }

  [shown]() {
    return this.#parts;
  }
}
