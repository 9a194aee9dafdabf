// The interpreter's entry. All that runs at the top level of the prelude runs once, before the snapshot.

import script from "stepwell:interpreter/script";
import { outcome } from "./dts.js";
import { asFault, setEntryName } from "./failure.js";
import "./globals.js";
import { runUntilDone } from "./loop.js";
import { fail, promisesWereUsed, throwIfFailed } from "./promises.js";
import { hasTimers } from "./timers.js";

const evaluate = eval;

/**
 * Starts the script, in the form that the comment at its start names.
 * @returns {Promise<unknown> | undefined}
 */
function start() {
  const [name, source] = script.entry();
  setEntryName(name);
  if (source.startsWith("/*plain*/")) return evaluate(`(function(){${source}\n})`)();
  if (source.startsWith("/*async*/")) return evaluate(`(async function(){${source}\n})`)();
  return import(`entry:${name}`);
}

/** @param {unknown} started */
async function finish(started) {
  let finished = false;
  Promise.resolve(started).then(() => (finished = true), fail);
  await runUntilDone();
  throwIfFailed();
  if (!finished) throw new Error("the script awaits a promise that can never settle: no timer or request is pending");
  return outcome();
}

/**
 * The runtime only calls `then` on what this returns, so a script that makes no promise need not pay for one.
 * @returns {{ then(resolve: (outcome: unknown) => void, reject: (fault: unknown) => void): void }}
 */
export function run() {
  return task;
}

/** @type {ReturnType<typeof run>} */
const task = {
  then(resolve, reject) {
    let result;
    try {
      const started = start();
      if (started !== undefined || promisesWereUsed() || hasTimers()) {
        finish(started).then(resolve, (error) => reject(asFault(error)));
        return;
      }
      result = outcome();
    } catch (error) {
      reject(asFault(error));
      return;
    }
    resolve(result);
  },
};
