// Values as text, in Node's notation, but on one line, since each line becomes an event.

import { Decimal } from "./decimal.js";
import { frames } from "./failure.js";
import { formatJson } from "./json.js";
import { dateText } from "./values.js";

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;
const PLAIN_KEY = /^[A-Za-z_$][\w$]*$/;
const PLACEHOLDER = /%[sdifjoOc%]/g;

/** A class with private state names what to show in its place with a method under this key. */
export const shown = Symbol("shown");

/**
 * What `console.log` prints for these arguments.
 * @param {unknown[]} values
 */
export function format(values) {
  // Destructuring would make an iterator, which costs more than all the rest of a plain message.
  const first = values[0];
  if (typeof first === "string" && values.length === 1) return first.toWellFormed();
  const parts = [];
  let next = 0;
  if (typeof first === "string" && first.includes("%")) {
    next = 1;
    const fill = (/** @type {string} */ mark) =>
      mark === "%%" ? "%" : next < values.length ? placeholder(mark, values[next++]) : mark;
    parts.push(first.replace(PLACEHOLDER, fill));
  }
  for (; next < values.length; next++) parts.push(plain(values[next]));
  return parts.join(" ").toWellFormed();
}

/** @param {unknown} value */
function plain(value) {
  if (typeof value === "string") return value;
  if (!(value instanceof Error)) return inspect(value);
  const [frame] = frames(value.stack);
  return frame ? `${value} (${frame.place})` : String(value);
}

/** @type {(mark: string, value: any) => string} */
function placeholder(mark, value) {
  if (mark === "%s") return plain(value);
  if (mark === "%c") return "";
  if (mark === "%j") return formatJson(value);
  if (mark === "%o" || mark === "%O" || typeof value === "bigint") return inspect(value);
  return inspect(mark === "%i" ? parseInt(value) : mark === "%f" ? parseFloat(value) : Number(value));
}

/** @type {(value: any, parents?: object[]) => string} */
export function inspect(value, parents = []) {
  switch (typeof value) {
    case "string":
      return quote(value);
    case "bigint":
      return `${value}n`;
    case "function":
      return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
    case "object":
      return value === null ? "null" : inspectObject(value, parents);
    default:
      return Object.is(value, -0) ? "-0" : String(value);
  }
}

/** @param {string} text */
function quote(text) {
  const json = JSON.stringify(text);
  return text.includes("'") ? json : `'${json.slice(1, -1).replaceAll('\\"', '"')}'`;
}

/** @type {(value: any, parents: object[]) => string} */
function inspectObject(value, parents) {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : dateText(value);
  if (value instanceof Decimal || value instanceof RegExp) return String(value);
  if (value instanceof Error) return `[${value}]`;
  if (value instanceof ArrayBuffer) return `ArrayBuffer { byteLength: ${value.byteLength} }`;
  if (parents.includes(value)) return "[Circular]";
  // From the prototype, because reading a promise's own `constructor` would count as handling it.
  const name = value[Symbol.toStringTag] ?? Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (parents.length >= MAX_DEPTH) return `[${name}]`;

  const path = [...parents, value];
  const inner = (/** @type {unknown} */ item) => inspect(item, path);
  if (Array.isArray(value)) return list("[", value, value.length, inner, "]");
  if (value instanceof Set) return list(`${name}(${value.size}) {`, value, value.size, inner, "}");
  if (value instanceof Map) {
    return list(`${name}(${value.size}) {`, value, value.size, (pair) => pair.map(inner).join(" => "), "}");
  }
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    const items = /** @type {Uint8Array} */ (value);
    return list(`${name}(${items.length}) [`, items, items.length, inner, "]");
  }
  const content = value[shown]?.() ?? value;
  const keys = Object.keys(content);
  const property = (/** @type {string} */ key) => `${PLAIN_KEY.test(key) ? key : quote(key)}: ${inner(content[key])}`;
  return list(name === "Object" || name === "" ? "{" : `${name} {`, keys, keys.length, property, "}");
}

/** @type {<T>(open: string, items: Iterable<T>, count: number, show: (item: T) => string, close: string) => string} */
function list(open, items, count, show, close) {
  const parts = Iterator.from(items).take(MAX_ITEMS).map(show).toArray();
  if (count > MAX_ITEMS) parts.push(`... ${count - MAX_ITEMS} more`);
  return count === 0 ? open + close : `${open} ${parts.join(", ")} ${close}`;
}
