// `dts.flow`: the rows of a flow, for a script that is its source or one of its transforms.

import host from "stepwell:interpreter/exact";
import { describe, expectFunction, expectText } from "./arguments.js";
import { fromTagged, toCell } from "./cells.js";

/** Where a row stands in the source. Spreading a row copies it, and `Object.keys` passes over it. */
const LINE = Symbol("line");
const ROWS_PER_WRITE = 2000;

/** @typedef {Dts.Row & { [LINE]?: number }} Row */

/** @returns {Row[] | undefined} */
function read() {
  const json = host.readRows();
  if (!json) return undefined;
  /** @type {[string[], number[], any[]]} */
  const [columns, lines, cells] = JSON.parse(json);
  let at = 0;
  return lines.map((line) => {
    /** @type {Row} */
    const row = { [LINE]: line };
    for (let column = 0; column < columns.length; column++) {
      const cell = cells[at++];
      row[columns[column]] = typeof cell === "object" && cell !== null ? fromTagged(cell) : cell;
    }
    return row;
  });
}

/** @param {string} name */
const aColumn = (name) => `column \`${name}\``;

/** @type {(rows: Row[], origins: Row[]) => void} `origins` stand in, by position, for rows that know no line. */
function send(rows, origins) {
  /** @type {Record<string, unknown>} */
  const all = {};
  for (const row of rows) {
    if (typeof row !== "object" || row === null || Array.isArray(row)) {
      throw new TypeError(`a row must be an object with a property for each column, not ${describe(row)}`);
    }
    if (row instanceof Promise) {
      throw new TypeError("a row is a promise; wait for the rows first, as in `await Promise.all(rows.map(...))`");
    }
    Object.assign(all, row);
  }
  const columns = Object.keys(all);
  const cells = [];
  for (const row of rows) {
    for (let at = 0; at < columns.length; at++) cells.push(toCell(row[columns[at]] ?? null, aColumn, columns[at]));
  }
  const lines = rows.map((row, at) => row[LINE] ?? origins[at]?.[LINE] ?? 0);
  host.writeRows(columns, JSON.stringify(lines), JSON.stringify(cells));
}

/** @type {(rows: any, origins: Row[]) => void} */
function write(rows, origins) {
  if (typeof rows !== "object" || typeof rows?.[Symbol.iterator] !== "function") {
    throw new TypeError(`the rows to write must be an array or another iterable, not ${describe(rows)}`);
  }
  const paired = rows.length === origins.length ? origins : [];
  let [batch, start] = [/** @type {Row[]} */ ([]), 0];
  for (const row of rows) {
    if (batch.push(row) < ROWS_PER_WRITE) continue;
    send(batch, paired.slice(start, (start += batch.length)));
    batch = [];
  }
  if (batch.length > 0) send(batch, paired.slice(start));
}

/** @type {(work: (rows: Row[]) => any) => any} A promise once `work` has returned one. */
function transform(work) {
  expectFunction(work, "a transform");
  for (let rows = read(); rows; rows = read()) {
    const given = [...rows];
    const result = work(rows);
    if (result instanceof Promise) return finishLater(work, result, given);
    write(result, given);
  }
}

/** @type {(work: (rows: Row[]) => any, first: Promise<unknown>, origins: Row[]) => Promise<void>} */
async function finishLater(work, first, origins) {
  write(await first, origins);
  for (let rows = read(); rows; rows = read()) write(await work([...rows]), rows);
}

/** @type {Dts.Flow} */
export const flow = {
  transform,
  write: (rows) => write(rows, []),
  reject(/** @type {Row} */ row, reason, column) {
    const name = column === undefined ? null : expectText(column, "a column's name");
    host.rejectRow(row?.[LINE] ?? 0, name, expectText(reason, "the reason"));
  },
};
