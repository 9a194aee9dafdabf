import { describe } from "./arguments.js";
import { Decimal } from "./decimal.js";
import { dateText, fromHost } from "./values.js";

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @param {unknown} value */
export const structuredClone = (value) => clone(value, new Map());

/** @type {(value: any, copies: Map<object, unknown>) => any} */
function clone(value, copies) {
  const weak = value instanceof WeakMap || value instanceof WeakSet || value instanceof WeakRef;
  if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise || weak) {
    throw new DOMException(`${describe(value)} cannot be cloned`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null || value instanceof Decimal) return value;
  if (copies.has(value)) return copies.get(value);

  const copy = shell(value, copies);
  copies.set(value, copy);
  if (value instanceof Map) for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  else if (value instanceof Set) for (const item of value) copy.add(clone(item, copies));
  else if (value instanceof Error && "cause" in value) copy.cause = clone(value.cause, copies);
  else if (Array.isArray(copy) || Object.getPrototypeOf(copy) === Object.prototype) {
    for (const key of Object.keys(value)) {
      // Assigning would let a key named `__proto__` replace the prototype.
      const item = clone(value[key], copies);
      Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
    }
  }
  return copy;
}

/**
 * An object of the same kind, without the values that it contains.
 * @type {typeof clone}
 */
function shell(value, copies) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Date) {
    return Number.isNaN(value.getTime()) ? new Date(NaN) : fromHost({ tag: "datetime", val: dateText(value) });
  }
  if (ArrayBuffer.isView(value)) {
    const { constructor: View, buffer, byteOffset, length, byteLength } = /** @type {any} */ (value);
    return new View(clone(buffer, copies), byteOffset, length ?? byteLength);
  }
  if (value instanceof Error) {
    const Kind = ERRORS.find((kind) => value instanceof kind) ?? Error;
    return Object.defineProperty(new Kind(value.message), "stack", { value: value.stack, writable: true });
  }
  return [Boolean, Number, String].some((box) => value instanceof box) ? Object(value.valueOf()) : {};
}
