// The global `dts`. Its documentation is ../dts.d.ts.

import hostEvents from "stepwell:dts/events@1.0.0";
import hostVariables from "stepwell:dts/variables@1.0.0";
import exact from "stepwell:interpreter/exact";
import environment from "wasi:cli/environment@0.2.0";
import { expectText } from "./arguments.js";
import { connections } from "./connections.js";
import { Decimal } from "./decimal.js";
import { events } from "./events.js";
import { callHost } from "./failure.js";
import { files } from "./files.js";
import { flow } from "./flow.js";
import { format, inspect } from "./inspect.js";
import { sleep } from "./timers.js";
import { fromHost, toPublic } from "./values.js";

const SUCCESS = { taskResult: "success", executionValue: null };
/** What `await` and `JSON.stringify` look for on any object. */
const PROBED = ["then", "toJSON"];

/** @type {Dts.TaskResult} */
let taskResult = "success";
/** @type {string[] | undefined} */
let args;
/** @type {Record<string, string> | undefined} */
let env;

/**
 * A prototype that refuses every unknown name, which a script outside strict mode would write to no effect.
 * @type {(message: (name: string) => string, readsToo: boolean) => object}
 */
function refusing(message, readsToo) {
  /** @type {(target: object, name: string | symbol) => never} */
  const refuse = (_, name) => {
    throw new TypeError(message(String(name)));
  };
  /** @type {(target: any, name: string | symbol) => unknown} */
  const get = (target, name) =>
    typeof name === "symbol" || name in target || PROBED.includes(name) ? target[name] : refuse(target, name);
  return new Proxy({}, readsToo ? { get, set: refuse } : { set: refuse });
}

/** @type {Dts.Task} */
export const dts = {
  events,
  files,
  flow,
  connections,
  sleep,
  Decimal,
  executionValue: undefined,
  variables: {
    get: (name) => fromHost(callHost(exact.getVariable, expectText(name, "a variable's name"))),
    set(name, value) {
      callHost(hostVariables.set, expectText(name, "a variable's name"), toPublic(value, `the value of ${name}`));
    },
  },
  log: (...values) => hostEvents.log(format(values)),
  get args() {
    // WASI's first argument is the program's name.
    return (args ??= environment.getArguments().slice(1));
  },
  get env() {
    return (env ??= Object.fromEntries(environment.getEnvironment()));
  },
  get taskResult() {
    return taskResult;
  },
  set taskResult(result) {
    if (result !== "success" && result !== "failure") {
      throw new TypeError(`dts.taskResult must be "success" or "failure", not ${inspect(result)}`);
    }
    taskResult = result;
  },
};
const onDts = refusing((name) => `dts has no ${name}; a script may set taskResult and executionValue`, false);
const onVariables = refusing((name) => `write dts.variables.get("${name}") or .set("${name}", value)`, true);
Object.seal(Object.setPrototypeOf(dts, onDts));
Object.setPrototypeOf(dts.variables, onVariables);

export function outcome() {
  const value = dts.executionValue;
  if (value === undefined && taskResult === "success") return SUCCESS;
  return { taskResult, executionValue: value === undefined ? null : toPublic(value, "dts.executionValue") };
}
