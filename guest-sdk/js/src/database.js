import host from "stepwell:interpreter/exact";
import { expectArray, expectFunction, expectText } from "./arguments.js";
import { fromTagged, toCell } from "./cells.js";
import { callHost } from "./failure.js";

/** @typedef {import("stepwell:interpreter/exact").Cursor} Cursor */

/** @param {number} at */
const aParameter = (at) => `parameter ${at + 1}`;

/** @type {(name: string) => Omit<Dts.Database, "name" | "kind">} */
export function database(name) {
  /** @type {<T>(call: (name: string, sql: string, values: string) => T, sql: unknown, values: unknown) => T} */
  const run = (call, sql, values) => {
    const list = expectArray(values ?? [], "a statement's parameters");
    const cells = [];
    for (let at = 0; at < list.length; at++) cells.push(toCell(list[at], aParameter, at));
    return callHost(call, name, expectText(sql, "the statement"), JSON.stringify(cells));
  };
  const begin = () => callHost(host.transact, name, "begin");
  const commit = () => callHost(host.transact, name, "commit");
  const rollback = () => callHost(host.transact, name, "rollback");

  /** @type {(error: unknown) => never} */
  const abandon = (error) => {
    try {
      rollback();
    } catch {
      // The database has ended the transaction itself, and the first error says why.
    }
    throw error;
  };
  /** @type {<T>(result: T) => T} */
  const complete = (result) => {
    commit();
    return result;
  };

  return {
    query: (sql, values) => new Rows(run(host.query, sql, values)),
    execute: (sql, values) => run(host.execute, sql, values),
    begin,
    commit,
    rollback,
    /** @type {(work: () => any) => any} */
    transaction(work) {
      expectFunction(work, "a transaction's work");
      begin();
      try {
        const result = work();
        return result instanceof Promise ? result.then(complete).catch(abandon) : complete(result);
      } catch (error) {
        return abandon(error);
      }
    },
  };
}

/** @extends {Iterator<Dts.Row, undefined>} */
class Rows extends Iterator {
  /** @type {Cursor | undefined} */
  #cursor;
  /** @type {any[]} */
  #batch = [];
  #at = 0;

  /** @param {Cursor} cursor */
  constructor(cursor) {
    super();
    this.#cursor = cursor;
    this.columns = cursor.columns();
    this.#batch = this.#read();
    // Few scripts read past a lone row, and its cursor would stay open.
    if (this.#batch.length === this.columns.length) this.#batch = this.#batch.concat(this.#read());
  }

  /** @returns {any[]} */
  #read() {
    const cursor = this.#cursor;
    let batch = [];
    try {
      if (cursor) batch = JSON.parse(callHost(() => cursor.next()));
    } finally {
      if (batch.length === 0) this.#close();
    }
    return batch;
  }

  #close() {
    this.#cursor?.drop();
    this.#cursor = undefined;
  }

  /** @returns {IteratorResult<Dts.Row, undefined>} */
  next() {
    if (this.#at === this.#batch.length) {
      this.#batch = this.#read();
      this.#at = 0;
      if (this.#batch.length === 0) return this.return();
    }
    const batch = this.#batch;
    const { columns } = this;
    let at = this.#at;
    /** @type {Dts.Row} */
    const row = {};
    for (let column = 0; column < columns.length; column++) {
      const cell = batch[at++];
      row[columns[column]] = typeof cell === "object" && cell !== null ? fromTagged(cell) : cell;
    }
    this.#at = at;
    return { done: false, value: row };
  }

  /** @returns {IteratorResult<Dts.Row, undefined>} */
  return() {
    this.#close();
    this.#batch = [];
    this.#at = 0;
    return { done: true, value: undefined };
  }
}
