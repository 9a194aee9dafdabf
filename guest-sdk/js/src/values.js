// Between JavaScript's values and the host's.

import { asBytes, describe } from "./arguments.js";
import { Decimal } from "./decimal.js";
import { formatJson, parseJson } from "./json.js";

/** @typedef {import("stepwell:interpreter/exact").Value} Value */

const OFFSET = /(Z|[+-]\d\d:\d\d)$/;

/** @type {WeakMap<Date, { time: number, text: string }>} A Date has room for neither nanoseconds nor an offset. */
const originals = new WeakMap();

/** @type {(value: Value) => any} */
export function fromHost({ tag, val }) {
  switch (tag) {
    case "text":
    case "int64":
      return val;
    case "null":
      return null;
    case "wide":
      return BigInt(val);
    case "decimal":
      return new Decimal(val);
    case "json":
      return parseJson(val);
    case "datetime": {
      const date = new Date(OFFSET.test(val) ? val : `${val}Z`);
      originals.set(date, { time: date.getTime(), text: val });
      return date;
    }
    default:
      return val;
  }
}

/**
 * The text that a Date arrived as, unless the script has changed it since.
 * @param {Date} date
 */
export function dateText(date) {
  const original = originals.get(date);
  return original && Object.is(original.time, date.getTime()) ? original.text : date.toISOString();
}

/** @type {(value: unknown, what: string) => Value} */
export function toExact(value, what) {
  switch (typeof value) {
    case "string":
      return { tag: "text", val: value.toWellFormed() };
    case "number":
      return { tag: Number.isSafeInteger(value) ? "int64" : "double", val: value };
    case "boolean":
      return { tag: "boolean", val: value };
    case "bigint":
      return { tag: BigInt.asIntN(64, value) === value ? "wide" : "decimal", val: String(value) };
    case "object":
      if (!(value instanceof Promise)) return objectToExact(value, what);
  }
  throw new TypeError(`${what} cannot be ${describe(value)}${value === undefined ? ": use null for no value" : ""}`);
}

/**
 * For the public interfaces, where a wide integer travels as a JSON number, which the host reads as exactly.
 * @type {typeof toExact}
 */
export function toPublic(value, what) {
  const exact = toExact(value, what);
  return exact.tag === "wide" ? { tag: "json", val: exact.val } : exact;
}

/** @type {(value: object | null, what: string) => Value} */
function objectToExact(value, what) {
  if (value === null) return { tag: "null" };
  if (value instanceof Decimal) return { tag: "decimal", val: String(value) };
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) throw new RangeError(`${what} cannot be an invalid Date`);
    return { tag: "datetime", val: dateText(value) };
  }
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) return { tag: "bytes", val: asBytes(value) };
  return { tag: "json", val: formatJson(value) ?? "null" };
}
