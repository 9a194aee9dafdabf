// Errors: those that the host raises, and the one message that ends a script.

import script from "stepwell:interpreter/script";
import { inspect } from "./inspect.js";

/** QuickJS's name for evaluated source, which is how a script without imports is run. */
const EVALUATED = "<input>";
const FRAME = /^\s*at (?:(\S*) \()?(.*):(\d+):\d+\)?$/;
/** A place within the argument of `JSON.parse` or `eval`, which goes by the same name. */
const PARSED_TEXT = /^ *at (<input>:.*(?=\n *at parse )|<eval> \(<input>.*)/gm;
const NODE_GLOBAL = /^(require|process|Buffer|module|exports) is not defined/;
const NOT_NODE = "this is not Node. Use `import`, `export`, `dts.files`, `dts.env` and Uint8Array";
const GENERAL_CODE = 1;
const MAX_CAUSES = 5;

let entryName = "";
/** @type {{ value: unknown, stack?: string } | undefined} */
let lastThrown;

/** @param {string} name */
export function setEntryName(name) {
  entryName = name;
}

/**
 * Calls the host, and turns its fault into an Error that has the fault's `code`.
 * @template {unknown[]} Values, Result
 * @param {(...values: Values) => Result} call
 * @param {Values} values
 */
export function callHost(call, ...values) {
  try {
    return call(...values);
  } catch (error) {
    const fault = /** @type {any} */ (error).payload;
    throw fault ? Object.assign(new Error(fault.message), { code: fault.code }) : error;
  }
}

/**
 * Sees each value that a script throws, and notes the place of one that has no stack of its own.
 * @param {unknown} value
 */
export function thrown(value) {
  if (!(value instanceof Error)) lastThrown = { value, stack: new Error().stack };
  return value;
}

/**
 * The script's own frames of a stack, innermost first.
 * @param {unknown} stack
 */
export function frames(stack) {
  /** @type {{ place: string, name?: string }[]} */
  const found = [];
  const lines = typeof stack === "string" ? stack.toWellFormed().replace(PARSED_TEXT, "").split("\n") : [];
  for (const text of lines) {
    const [, name, module, line] = FRAME.exec(text) ?? [];
    const place = module && script.locate(module === EVALUATED ? entryName : module, Number(line) | 0);
    if (place && place !== found.at(-1)?.place) found.push({ place, name: name?.startsWith("<") ? undefined : name });
  }
  return found;
}

/**
 * The task's error for a value that nothing caught: `FILE:LINE: TypeError: ...`, then the calls that led there.
 * @param {any} value
 */
export function asFault(value) {
  try {
    const noted = Object.is(value, lastThrown?.value) ? lastThrown?.stack : undefined;
    const [first, ...callers] = frames(value instanceof Error ? value.stack : noted);
    const lines = [first ? `${first.place}: ${summary(value)}` : summary(value)];
    for (const { place, name } of callers) lines.push(name ? `  from ${place} in ${name}` : `  from ${place}`);
    for (let cause = value?.cause, n = 0; cause !== undefined && n < MAX_CAUSES; cause = cause?.cause, n++) {
      lines.push(`  caused by ${summary(cause)}`);
    }
    const code = typeof value?.code === "number" && value.code === (value.code | 0) ? value.code : 0;
    return { code: code | 0 || GENERAL_CODE, message: lines.join("\n").toWellFormed() };
  } catch {
    return { code: GENERAL_CODE, message: "the script threw a value that cannot be shown" };
  }
}

/** @param {unknown} value */
function summary(value) {
  if (value instanceof ReferenceError && NODE_GLOBAL.test(value.message)) return `${value}: ${NOT_NODE}`;
  if (value instanceof ReferenceError && value.message.startsWith("Dts ")) return `${value}: it is spelt dts here`;
  if (value instanceof Error) return String(value);
  return typeof value === "string" && value !== "" ? value : `uncaught ${inspect(value)}`;
}

/**
 * An error that the event loop raises has none of the script's frames. This gives it those of the present call.
 * @type {<T>(promise: Promise<T>) => Promise<T>}
 */
export function atCaller(promise) {
  const { stack } = new Error();
  return promise.catch((error) => {
    if (error instanceof Error) Reflect.defineProperty(error, "stack", { value: stack, configurable: true });
    throw error;
  });
}
