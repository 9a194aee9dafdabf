// Values as JSON, in which rows and a statement's parameters travel.

import { fromHost, toExact } from "./values.js";

/** @param {{ tag: string, val: string }} cell */
export function fromTagged(cell) {
  if (cell.tag === "bytes") return /** @type {any} */ (Uint8Array).fromBase64(cell.val);
  return cell.tag === "double" ? Number(cell.val.replace("inf", "Infinity")) : fromHost(cell);
}

/**
 * An error calls the value `describe(place)`, which is worked out only then.
 * @type {<Place>(value: unknown, describe: (place: Place) => string, place: Place) => unknown}
 */
export function toCell(value, describe, place) {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (value === null || typeof value === "boolean") return value;
  const { tag, val } = toExact(value, describe(place));
  return { tag, val: tag === "bytes" ? val.toBase64() : String(val) };
}
