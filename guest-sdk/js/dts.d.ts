// Types for Stepwell's JavaScript tasks. Start a script with: /// <reference path="dts.d.ts" />
// `console`, `fetch`, `URL`, timers and the like take their types from the web's library, which also declares much
// that a task does not have.

/// <reference lib="esnext" />
/// <reference lib="dom" />

/** The task's view of its package. */
declare const dts: Dts.Task;

declare namespace Dts {
  type TaskResult = "success" | "failure";

  /**
   * What a variable, a SQL parameter or an event's argument can be. An `int64` is a number where that is exact, else
   * a bigint. A `datetime` is a Date, `bytes` are a Uint8Array, and any other object or array is `json`.
   */
  type Value = null | boolean | number | bigint | string | Decimal | Date | Uint8Array | object;

  interface Task {
    readonly events: Events;
    readonly variables: Variables;
    readonly files: Files;
    readonly flow: Flow;
    readonly connections: {
      /** A connection that the step lists in `uses`. Only the members of its own kind work. */
      get(name: string): Connection;
    };
    /** The step's `args`. */
    readonly args: string[];
    /** The step's `env`, and nothing of the host's. */
    readonly env: Record<string, string>;
    /** Makes an exact decimal from text such as `"12.50"`. */
    readonly Decimal: new (value: string | number | bigint | Decimal) => Decimal;
    /** The task's own verdict, read when the script ends. */
    taskResult: TaskResult;
    /** Goes to the variable that the step names in `value_into`. */
    executionValue: Value | undefined;
    /** Writes a line to the run's log, formatted as `console.log` does. It runs no handler. */
    log(...values: unknown[]): void;
    /** Blocks the whole script: no timer or promise runs meanwhile. */
    sleep(milliseconds: number): void;
  }

  /** For a script that is the source of a `flow` or one of its transforms. */
  interface Flow {
    /** Calls `work` with each batch of rows, and passes on the rows that it gives. Await it if `work` is async. */
    transform(work: (rows: Row[]) => Iterable<Row>): void;
    transform(work: (rows: Row[]) => Promise<Iterable<Row>>): Promise<void>;
    /** Passes rows on. The first that are written fix the columns; a missing value is null. */
    write(rows: Iterable<Row>): void;
    /** Sends a row to the flow's `rejects`, or else fails the step. Leave it out of the rows that you pass on. */
    reject(row: Row, reason: string, column?: string): void;
  }

  /** Keeps every digit until it is used in arithmetic, which sees the nearest number. */
  interface Decimal {
    toString(): string;
    toJSON(): string;
    valueOf(): number;
  }

  /** Each call returns after the package's handlers for the event have run. SSIS's further arguments are ignored. */
  interface Events {
    fireInformation(code: number, subComponent: string, description: string, ...ssis: unknown[]): void;
    /** Warnings never fail a step. */
    fireWarning(code: number, subComponent: string, description: string, ...ssis: unknown[]): void;
    /** Counts an error at the step and its containers. The script goes on. */
    fireError(code: number, subComponent: string, description: string, ...ssis: unknown[]): void;
    /** `percent` runs from 0 to 100. `count` is the units finished, from which the host works out a rate. */
    fireProgress(description: string, percent: number, count?: number | bigint, subComponent?: string): void;
    /** SSIS's form, with the count in two halves. */
    fireProgress(text: string, percent: number, low: number, high: number, sub?: string, again?: boolean): void;
    /** Runs the handlers listed under `custom:NAME`. */
    fireCustomEvent(name: string, text?: string, args?: Value[], subComponent?: string, ...ssis: unknown[]): void;
    /** True once the task is asked to stop. A task that has called this gets its step's `grace` to return. */
    fireQueryCancel(): boolean;
  }

  /** `Rows` means `User::Rows`; a parameter is `$Package::Region`. */
  interface Variables {
    /** Reads a variable that the step lists in `read` or `write`. Changing the result does not change the variable. */
    get(name: string): any;
    /** Writes a variable that the step lists in `write`. Throws if the value does not fit its type. */
    set(name: string, value: Value): void;
  }

  interface TextOptions {
    /** A label such as `"windows-1252"`. The default is UTF-8; a byte order mark overrides either. */
    encoding?: string;
  }

  /** A path is `/CONNECTION/...`. An error has a `code` such as `"ENOENT"`, and the `path`. */
  interface Files {
    /** The whole text, without a byte order mark. Line ends stay as they are. */
    readText(path: string, options?: TextOptions | string): string;
    readBytes(path: string): Uint8Array;
    /** Reads lines as they are needed, without their ends (LF, CRLF or CR). */
    lines(path: string, options?: TextOptions | string): Generator<string, void>;
    /** Creates or replaces a file, as UTF-8. */
    writeText(path: string, text: string, options?: { append?: boolean }): void;
    writeBytes(path: string, bytes: Uint8Array | ArrayBuffer, options?: { append?: boolean }): void;
    /** Writes lines as the iterable makes them, each followed by `newline` (LF). */
    writeLines(path: string, lines: Iterable<string>, options?: { append?: boolean; newline?: string }): void;
    /** Adds to a file, which it creates if need be. */
    append(path: string, content: string | Uint8Array | ArrayBuffer): void;
    /** The names in a folder, sorted. */
    list(path: string): string[];
    stat(path: string): { size: number; modified: Date; isFile: boolean; isFolder: boolean };
    exists(path: string): boolean;
    /** Makes a folder and any that are missing above it. One that exists is left as it is. */
    mkdir(path: string): void;
    /** Moves a file or folder, and replaces a file that is in the way. */
    rename(from: string, to: string): void;
    /** Removes a file or an empty folder; with `recursive`, a folder and all in it. */
    remove(path: string, options?: { recursive?: boolean }): void;
  }

  interface Connection extends Database, Http, Smtp {
    readonly name: string;
    readonly kind: "folder" | "database" | "http" | "smtp";
    /** Of a folder: where `dts.files` finds it. */
    readonly path: string;
  }

  type Row = Record<string, any>;

  /** Rows are read as they are needed, once. `toArray()` reads them all. */
  interface Rows extends IteratorObject<Row, undefined> {
    readonly columns: string[];
  }

  /** `?` marks a parameter. An error's `code` is the database's own number, where it has one. */
  interface Database {
    query(sql: string, parameters?: Value[]): Rows;
    /** Returns how many rows the statement changed. */
    execute(sql: string, parameters?: Value[]): number;
    /** Commits when `work` returns or its promise resolves, and rolls back if it throws. */
    transaction<T>(work: () => T): T;
    /** What is left uncommitted when the script ends is rolled back. */
    begin(): void;
    commit(): void;
    rollback(): void;
  }

  interface Http {
    readonly url: string;
    /** Like the global `fetch`, with a relative path taken from the connection's URL. */
    fetch(path?: string | URL, options?: RequestInit): Promise<Response>;
  }

  interface Smtp {
    /** Returns once the server has accepted the mail. */
    send(mail: Mail): void;
  }

  /** The path of a file, or a name and its content. */
  type Attachment = string | { name: string; content: string | Uint8Array | ArrayBuffer };

  interface Mail {
    from: string;
    to: string | string[];
    cc?: string | string[];
    subject?: string;
    /** Plain text. */
    body?: string;
    attach?: Attachment | Attachment[];
  }
}
