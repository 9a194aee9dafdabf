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
import { format, inspect } from "./inspect.js";
import { sleep } from "./timers.js";
import { fromHost, toPublic } from "./values.js";

const SUCCESS = { taskResult: "success", executionValue: null };

/** @type {Dts.TaskResult} */
let taskResult = "success";
/** @type {string[] | undefined} */
let args;
/** @type {Record<string, string> | undefined} */
let env;

/** @type {Dts.Task} */
export const dts = Object.seal({
  events,
  files,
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
});

export function outcome() {
  const value = dts.executionValue;
  if (value === undefined && taskResult === "success") return SUCCESS;
  return { taskResult, executionValue: value === undefined ? null : toPublic(value, "dts.executionValue") };
}
