import { toText } from "./arguments.js";
import { shown } from "./inspect.js";

/** @typedef {[name: string, value: string]} Pair */

/**
 * The pairs in an iterable of pairs, or an object's properties.
 * @type {(source: any) => Pair[]}
 */
export function toPairs(source) {
  return Array.from(source[Symbol.iterator] ? source : Object.entries(source), (/** @type {any} */ pair) => {
    if (typeof pair !== "object" || pair?.length !== 2) throw new TypeError("each item must be a [name, value] pair");
    return [toText(pair[0]), toText(pair[1])];
  });
}

/** @type {(a: Pair, b: Pair) => number} */
export const byName = ([a], [b]) => (a < b ? -1 : a > b ? 1 : 0);

/** The ways to read through Headers and URLSearchParams. */
export class Pairs {
  /** @returns {IteratorObject<Pair>} */
  entries() {
    return [].values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  /** @type {(callback: (value: string, name: string, pairs: Pairs) => void, self?: unknown) => void} */
  forEach(callback, self) {
    for (const [name, value] of this.entries()) callback.call(self, value, name, this);
  }

  [shown]() {
    return Object.fromEntries(this.entries());
  }
}
