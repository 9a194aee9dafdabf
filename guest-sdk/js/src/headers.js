import { byName, Pairs, toPairs } from "./pairs.js";

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** @param {unknown} name */
function headerName(name) {
  const text = String(name);
  if (!NAME.test(text)) throw new TypeError(`${JSON.stringify(text)} is not a valid header name`);
  return text.toLowerCase();
}

/** @type {(name: string, value: unknown) => string} */
function headerValue(name, value) {
  const text = String(value).trim();
  if (!VALUE.test(text)) throw new TypeError(`the header ${name} has a line break or a character beyond Latin-1`);
  return text;
}

export class Headers extends Pairs {
  /** @type {Map<string, string[]>} */
  #values = new Map();

  /** @param {unknown} [source] */
  constructor(source) {
    super();
    for (const [name, value] of toPairs(source ?? [])) this.append(name, value);
  }

  /** @param {string} name */
  get(name) {
    return this.#values.get(headerName(name))?.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(headerName(name));
  }

  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    const key = headerName(name);
    this.#values.set(key, [...(this.#values.get(key) ?? []), headerValue(key, value)]);
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    this.#values.set(headerName(name), [headerValue(name, value)]);
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(headerName(name));
  }

  entries() {
    /** @type {import("./pairs.js").Pair[]} */
    const pairs = [];
    for (const [name, values] of this.#values) {
      for (const value of name === "set-cookie" ? values : [values.join(", ")]) pairs.push([name, value]);
    }
    return pairs.sort(byName).values();
  }
}
