import { queueMicrotask } from "./promises.js";
import { setBackgroundTimeout } from "./timers.js";

/** @typedef {(event: { type: string, target: AbortSignal }) => void} Listener */

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

export class AbortSignal {
  aborted = false;
  /** @type {unknown} */
  reason;
  /** @type {Listener | null} */
  onabort = null;
  /** @type {Set<Listener>} */
  #listeners = new Set();

  static {
    abort = (signal, reason = new DOMException("the operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      Object.assign(signal, { aborted: true, reason });
      for (const listener of [signal.onabort, ...signal.#listeners]) {
        try {
          listener?.call(signal, { type: "abort", target: signal });
        } catch (error) {
          queueMicrotask(() => {
            throw error;
          });
        }
      }
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  /** @param {number} milliseconds */
  static timeout(milliseconds) {
    const signal = new AbortSignal();
    const reason = new DOMException(`the operation took longer than ${milliseconds} ms`, "TimeoutError");
    setBackgroundTimeout(() => abort(signal, reason), milliseconds);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} sources */
  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) abort(signal, source.reason);
      else source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @type {(type: string, listener: Listener) => void} */
  addEventListener(type, listener) {
    if (type === "abort") this.#listeners.add(listener);
  }

  /** @type {(type: string, listener: Listener) => void} */
  removeEventListener(type, listener) {
    if (type === "abort") this.#listeners.delete(listener);
  }
}

export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}
