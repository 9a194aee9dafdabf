import events from "stepwell:dts/events@1.0.0";
import { frames } from "./failure.js";
import { format, inspect } from "./inspect.js";
import { performance } from "./timers.js";

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const stopwatches = new Map();
let indent = "";

/** @type {(fire: typeof events.fireWarning) => (...values: unknown[]) => void} */
const printer =
  (fire) =>
  (...values) => {
    const text = format(values);
    if (!text.includes("\n") && text[text.length - 1] !== "\r") return fire(0, "", indent + text);
    for (const line of text.split("\n")) {
      fire(0, "", indent + (line.endsWith("\r") ? line.slice(0, -1) : line));
    }
  };

const log = printer(events.fireInformation);
const warn = printer(events.fireWarning);

/** @param {unknown[]} values */
function group(...values) {
  if (values.length > 0) log(...values);
  indent += "  ";
}

/** @type {(label?: string, ...values: unknown[]) => void} */
function timeLog(label = "default", ...values) {
  const start = stopwatches.get(label);
  if (start === undefined) warn(`console.time was not called for ${inspect(label)}`);
  else log("%s: %sms", label, (performance.now() - start).toFixed(3), ...values);
}

/** @type {(data: any, columns?: string[]) => void} */
function table(data, columns) {
  if (typeof data !== "object" || data === null) return log(data);
  const entries = Object.entries(Symbol.iterator in data ? [...data] : data);
  const rows = entries.map(([, row]) => (typeof row === "object" && row !== null ? row : { value: row }));
  const names = columns ?? [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const cells = rows.map((row, at) => [
    entries[at][0],
    ...names.map((name) => (name in row ? inspect(row[name]) : "")),
  ]);
  cells.unshift(["(index)", ...names]);
  const widths = cells[0].map((_, at) => cells.reduce((width, row) => Math.max(width, row[at].length), 0));
  for (const row of cells) {
    const line = row.map((cell, at) => cell.padEnd(widths[at])).join("  ");
    log(line.trimEnd());
  }
}

export const console = {
  log,
  info: log,
  debug: log,
  warn,
  error: warn,
  table,
  group,
  groupCollapsed: group,
  groupEnd: () => void (indent = indent.slice(2)),
  dir: (/** @type {unknown} */ value) => log(inspect(value)),
  time: (label = "default") => void stopwatches.set(label, performance.now()),
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    stopwatches.delete(label);
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log("%s: %d", label, counts.get(label));
  },
  countReset: (label = "default") => void counts.delete(label),
  /** @type {(condition: unknown, ...values: unknown[]) => void} */
  assert(condition, ...values) {
    if (!condition) warn(values.length > 0 ? `Assertion failed: ${format(values)}` : "Assertion failed");
  },
  /** @param {unknown[]} values */
  trace(...values) {
    warn([`Trace: ${format(values)}`, ...frames(new Error().stack).map(({ place }) => `  from ${place}`)].join("\n"));
  },
};
