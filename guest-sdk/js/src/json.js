// JSON in which a 64-bit integer stays exact.

const LONG_DIGITS = /\d{16}/;
const WHOLE_NUMBER = /^-?\d+$/;

/** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
function reviveWide(_key, value, context) {
  const inexact = typeof value === "number" && !Number.isSafeInteger(value);
  return inexact && context?.source && WHOLE_NUMBER.test(context.source) ? BigInt(context.source) : value;
}

/** @param {string} text */
export const parseJson = (text) => JSON.parse(text, LONG_DIGITS.test(text) ? reviveWide : undefined);

/** @type {(key: string, value: unknown) => unknown} */
function replaceUnknown(_key, value) {
  if (typeof value === "bigint") return /** @type {any} */ (JSON).rawJSON(String(value));
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Uint8Array) return /** @type {any} */ (value).toBase64();
  return value instanceof Set || value instanceof Iterator ? [.../** @type {Iterable<unknown>} */ (value)] : value;
}

/**
 * Unlike `JSON.stringify`, keeps what a BigInt, a Map, a Set or a query's rows hold.
 * @param {unknown} value
 */
export const formatJson = (value) => JSON.stringify(value, replaceUnknown);
