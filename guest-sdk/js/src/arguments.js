// The bindings trap on an argument of the wrong type, so everything from a script passes through one of these.

/**
 * A short account of a wrong argument.
 * @param {unknown} value
 */
export function describe(value) {
  if (typeof value === "string") return "a string";
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise (is an `await` missing?)";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/**
 * Converts as the web's APIs do. Half of a surrogate pair has no UTF-8, and becomes U+FFFD.
 * @param {unknown} value
 */
export const toText = (value) => String(value).toWellFormed();

/** @type {(value: unknown, what: string) => string} */
export function expectText(value, what) {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string, not ${describe(value)}`);
  return value.toWellFormed();
}

/** @type {(value: unknown, what: string) => void} */
export function expectFunction(value, what) {
  if (typeof value !== "function") throw new TypeError(`${what} must be a function, not ${describe(value)}`);
}

/** @type {(value: unknown, what: string) => unknown[]} */
export function expectArray(value, what) {
  if (!Array.isArray(value)) throw new TypeError(`${what} must be an array, not ${describe(value)}`);
  return value;
}

/** @type {(value: unknown, what: string) => number} */
export function expectNumber(value, what) {
  const number = typeof value === "bigint" ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) return number;
  throw new TypeError(`${what} must be a number, not ${describe(value)}`);
}

/** @type {(value: unknown) => Uint8Array | undefined} */
export function asBytes(value) {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

/** @type {(value: unknown, what: string) => Uint8Array} */
export function expectBytes(value, what) {
  const bytes = asBytes(value);
  if (!bytes) throw new TypeError(`${what} must be bytes, such as a Uint8Array, not ${describe(value)}`);
  return bytes;
}
