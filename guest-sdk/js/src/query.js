import host from "stepwell:interpreter/urls";
import { toText } from "./arguments.js";
import { byName, Pairs, toPairs } from "./pairs.js";

/** @typedef {import("./pairs.js").Pair} Pair */

/** @type {(query: string, onChange: (query: string) => void) => URLSearchParams} Parameters that update a URL. */
export let linkedParams;
/** @type {(params: URLSearchParams, query: string) => void} */
export let reloadParams;

/** @param {string} query */
const parse = (query) => host.parseQuery(query.startsWith("?") ? query.slice(1) : query);

/** @type {(name: unknown, value?: unknown) => (pair: Pair) => boolean} */
const matching = (name, value) => (pair) =>
  pair[0] === toText(name) && (value === undefined || pair[1] === toText(value));

export class URLSearchParams extends Pairs {
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  /** @param {unknown} [source] */
  constructor(source = "") {
    super();
    this.#pairs = typeof source === "object" && source !== null ? toPairs(source) : parse(toText(source));
  }

  static {
    linkedParams = (query, onChange) => {
      const params = new URLSearchParams(query);
      params.#onChange = onChange;
      return params;
    };
    reloadParams = (params, query) => void (params.#pairs = parse(query));
  }

  /** @param {Pair[]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {string} name */
  get(name) {
    return this.#pairs.find(matching(name))?.[1] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter(matching(name)).map(([, value]) => value);
  }

  /** @type {(name: string, value?: string) => boolean} */
  has(name, value) {
    return this.#pairs.some(matching(name, value));
  }

  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    this.#pairs.push([toText(name), toText(value)]);
    this.#update(this.#pairs);
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const named = matching(name);
    const first = this.#pairs.findIndex(named);
    const others = this.#pairs.filter((pair) => !named(pair));
    this.#update(others.toSpliced(first < 0 ? others.length : first, 0, [toText(name), toText(value)]));
  }

  /** @type {(name: string, value?: string) => void} */
  delete(name, value) {
    const unwanted = matching(name, value);
    this.#update(this.#pairs.filter((pair) => !unwanted(pair)));
  }

  sort() {
    this.#update(this.#pairs.sort(byName));
  }

  entries() {
    return this.#pairs.values().map(([name, value]) => /** @type {Pair} */ ([name, value]));
  }

  toString() {
    return host.formatQuery(this.#pairs);
  }
}
