import { describe } from "./arguments.js";

const DIGITS = /^[+-]?(\d+\.?\d*|\.\d+)$/;

/** An exact decimal number. JavaScript has no arithmetic for one, so an operator sees the nearest Number. */
export class Decimal {
  #text;

  /** @param {string | number | bigint | Dts.Decimal} value */
  constructor(value) {
    this.#text = String(value);
    if (!DIGITS.test(this.#text)) {
      const shown = typeof value === "string" ? JSON.stringify(value) : describe(value);
      throw new TypeError(`a decimal is written like "-12.50", not ${shown}`);
    }
  }

  toString() {
    return this.#text;
  }

  toJSON() {
    return this.#text;
  }

  valueOf() {
    return Number(this.#text);
  }
}
