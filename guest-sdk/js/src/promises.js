// Finds rejections that nobody handles. The runtime has no hook for them, so each promise is tracked where it is
// made, and counts as handled once its `constructor` is read, which `then` and `await` both do.

import { expectFunction } from "./arguments.js";

const nativeThen = Promise.prototype.then;
const nativeResolve = Promise.resolve;
const resolved = Promise.resolve();
/** Most promises are awaited at once, so none is watched until this many wait, or the script goes idle. */
const MAX_UNWATCHED = 1024;

/** @type {Set<Promise<unknown>>} */
const unwatched = new Set();
/** @type {WeakSet<object>} */
const watched = new WeakSet();
/** @type {Map<object, unknown>} */
const rejected = new Map();
/** @type {{ reason: unknown } | undefined} */
let failure;
let used = false;

/**
 * @template T
 * @param {T} promise
 */
export function track(promise) {
  used = true;
  // A subclass has a `constructor` of its own, so there is no telling when one of its promises is handled.
  if (promise instanceof Promise && Object.getPrototypeOf(promise) === Promise.prototype) {
    if (unwatched.size >= MAX_UNWATCHED) watchAll();
    unwatched.add(promise);
  }
  return promise;
}

/** Returns whether there was any to watch. One that is already rejected shows up in the next job. */
export function watchAll() {
  if (unwatched.size === 0) return false;
  for (const promise of unwatched) {
    // This reads `constructor` too, which takes the promise out of the set.
    nativeThen.call(promise, undefined, (reason) => watched.has(promise) && rejected.set(promise, reason));
    watched.add(promise);
  }
  return true;
}

export const promisesWereUsed = () => used;

/**
 * Ends the script with this reason, as soon as the jobs that are queued have run.
 * @param {unknown} reason
 */
export function fail(reason) {
  failure ??= { reason };
}

/** Call this only when no job is queued: until then a rejection may still find its handler. */
export function throwIfFailed() {
  if (failure) throw failure.reason;
  if (rejected.size > 0) throw rejected.values().next().value;
}

/** @param {() => void} callback */
export function queueMicrotask(callback) {
  expectFunction(callback, "the callback");
  track(nativeThen.call(resolved, () => void callback()));
}

/**
 * @param {any} owner
 * @param {string[]} names Methods that return a new promise.
 */
function trackResults(owner, names) {
  for (const name of names) {
    const native = owner[name];
    owner[name] = {
      /** @param {unknown[]} values */
      [name](...values) {
        return track(native.apply(this, values));
      },
    }[name];
  }
}

Object.defineProperty(Promise.prototype, "constructor", {
  get() {
    used = true;
    if (!unwatched.delete(this) && watched.delete(this)) rejected.delete(this);
    return Promise;
  },
  set(value) {
    Object.defineProperty(this, "constructor", { value, writable: true, configurable: true });
  },
});

trackResults(Promise.prototype, ["then"]);
trackResults(Promise, ["all", "allSettled", "any", "race", "reject", "try"]);
trackResults(Array, ["fromAsync"]);
trackResults(Object.getPrototypeOf(async function* () {}).prototype, ["next", "return", "throw"]);

Object.assign(Promise, {
  /** @param {unknown} value */
  resolve(value) {
    // The native function would read `constructor`, though handing a promise back does not handle it.
    const same = value instanceof Promise && Object.getPrototypeOf(value) === /** @type {any} */ (this).prototype;
    return same ? value : track(nativeResolve.call(this, value));
  },
  /** @this {PromiseConstructor} */
  withResolvers() {
    let resolve, reject;
    const promise = track(new this((...functions) => ([resolve, reject] = functions)));
    return { promise, resolve, reject };
  },
});
