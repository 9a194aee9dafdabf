// The snapshot holds the state of QuickJS's own generator, so every instance would repeat its numbers.

import host from "wasi:random/random@0.2.0";
import { expectBytes } from "./arguments.js";

const MAX_RANDOM_BYTES = 65536;

let [a, b, c, counter] = [0, 0, 0, 0];
let seeded = false;

/** The generator sfc32, seeded on first use. Two of its steps give the 53 bits of a double. */
export function random() {
  if (!seeded) {
    [a, b, c, counter] = crypto.getRandomValues(new Int32Array(4));
    seeded = true;
  }
  return ((step() >>> 5) * 2 ** 26 + (step() >>> 6)) / 2 ** 53;
}

function step() {
  const result = (a + b + counter) | 0;
  counter = (counter + 1) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result;
}

export const crypto = {
  /** @type {<T extends ArrayBufferView>(array: T) => T} */
  getRandomValues(array) {
    const bytes = expectBytes(array, "the array to fill");
    if (bytes.length > MAX_RANDOM_BYTES) {
      throw new DOMException(`at most ${MAX_RANDOM_BYTES} random bytes come at once`, "QuotaExceededError");
    }
    bytes.set(host.getRandomBytes(bytes.length));
    return array;
  },

  randomUUID() {
    const bytes = host.getRandomBytes(16);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    /** @type {string} */
    const hex = /** @type {any} */ (bytes).toHex();
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
  },
};
