// The event loop: promise jobs, then one timer or the requests that are ready, until nothing is pending.

import asyncClock from "wasi:clocks/monotonic-clock@0.3.0";
import io from "wasi:io/poll@0.2.0";
import { throwIfFailed, watchAll } from "./promises.js";
import { alarm, hasTimers, runDueTimer, untilNextTimer } from "./timers.js";

/** @typedef {import("wasi:io/poll@0.2.0").Pollable} Pollable */

/** @type {Map<Pollable, () => void>} */
const waiting = new Map();

/**
 * Resolves when the source can make progress, or rejects when the signal aborts.
 * @param {{ subscribe(): Pollable }} source
 * @param {import("./abort.js").AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function ready(source, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const pollable = source.subscribe();
    const wake = () => {
      if (!waiting.delete(pollable)) return;
      pollable.drop();
      signal?.removeEventListener("abort", wake);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    waiting.set(pollable, wake);
    signal?.addEventListener("abort", wake);
  });
}

export async function runUntilDone() {
  for (;;) {
    // Resolves only after every promise job has run.
    await asyncClock.waitFor(0);
    if (watchAll()) await undefined;
    throwIfFailed();
    if (waiting.size === 0 && !hasTimers()) return;
    const delay = untilNextTimer();
    if (waiting.size > 0 || delay > 0) wait(delay);
    runDueTimer();
  }
}

/** @param {number} milliseconds Infinity for no limit. */
function wait(milliseconds) {
  const pollables = [...waiting.keys()];
  const timer = milliseconds === Infinity ? undefined : alarm(milliseconds);
  const woken = io.poll(timer ? [...pollables, timer] : pollables);
  timer?.drop();
  for (const index of woken) waiting.get(pollables[index])?.();
}
