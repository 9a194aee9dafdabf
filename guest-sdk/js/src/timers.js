import clock from "wasi:clocks/monotonic-clock@0.2.0";
import io from "wasi:io/poll@0.2.0";
import { describe, expectFunction } from "./arguments.js";

/** @typedef {{ id: number, due: number, callback?: () => void, period?: number }} Timer */

/** About a hundred days: the most nanoseconds that a double holds exactly. */
const LONGEST_WAIT = Number.MAX_SAFE_INTEGER;

/** @type {Timer[]} A binary heap, the earliest first. A cleared timer stays in it, without its callback. */
const heap = [];
/** @type {Map<number, Timer>} The timers that keep the script running. */
const active = new Map();
let lastId = 0;

const now = () => clock.now() / 1e6;

export const performance = {
  now,
  get timeOrigin() {
    return Date.now() - now();
  },
};

/** @param {number} milliseconds */
export const alarm = (milliseconds) => clock.subscribeDuration(Math.min(Math.ceil(milliseconds * 1e6), LONGEST_WAIT));

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  const wait = typeof milliseconds === "bigint" ? Number(milliseconds) : milliseconds;
  if (typeof wait !== "number" || Number.isNaN(wait)) {
    throw new TypeError(`sleep needs a number of milliseconds, not ${describe(milliseconds)}`);
  }
  const pollable = alarm(Math.max(wait, 0));
  io.poll([pollable]);
  pollable.drop();
}

/** @type {(callback: Function, delay?: number, ...values: unknown[]) => number} */
export const setTimeout = (callback, delay, ...values) => start(callback, delay, values, false);

/** @type {typeof setTimeout} */
export const setInterval = (callback, delay, ...values) => start(callback, delay, values, true);

/** @param {number} id */
export function clearTimer(id) {
  const timer = active.get(id);
  if (timer) timer.callback = undefined;
  active.delete(id);
}

/**
 * A timer that does not keep the script running.
 * @param {() => void} callback
 * @param {number} delay
 */
export function setBackgroundTimeout(callback, delay) {
  active.delete(setTimeout(callback, delay));
}

export const hasTimers = () => active.size > 0;

export function untilNextTimer() {
  while (heap.length > 0 && !heap[0].callback) pop();
  return heap.length > 0 ? Math.max(heap[0].due - now(), 0) : Infinity;
}

export function runDueTimer() {
  if (untilNextTimer() > 0) return;
  const timer = pop();
  const { callback, period } = timer;
  if (period === undefined) active.delete(timer.id);
  else push(Object.assign(timer, { due: now() + period }));
  callback?.();
}

/** @type {(callback: Function, delay: unknown, values: unknown[], repeats: boolean) => number} */
function start(callback, delay, values, repeats) {
  expectFunction(callback, "a timer's callback");
  const wait = Math.max(Number(delay) || 0, repeats ? 1 : 0);
  const period = repeats ? wait : undefined;
  const timer = { id: ++lastId, due: now() + wait, callback: () => callback(...values), period };
  active.set(timer.id, timer);
  push(timer);
  return timer.id;
}

/** @type {(a: Timer, b: Timer) => boolean} */
const earlier = (a, b) => a.due < b.due || (a.due === b.due && a.id < b.id);

/** @param {Timer} timer */
function push(timer) {
  let at = heap.length;
  for (let parent; at > 0 && earlier(timer, heap[(parent = (at - 1) >> 1)]); at = parent) heap[at] = heap[parent];
  heap[at] = timer;
}

function pop() {
  const first = heap[0];
  const last = /** @type {Timer} */ (heap.pop());
  let at = 0;
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && earlier(heap[child + 1], heap[child])) child++;
    if (!earlier(heap[child], last)) break;
    heap[at] = heap[child];
  }
  if (heap.length > 0) heap[at] = last;
  return first;
}
