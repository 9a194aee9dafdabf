// QuickJS has no `Intl`, and its methods for locales pass over a locale and options without a word.

const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype);

/** @type {(owner: any, name: string, heeded: number, instead: string) => void} `heeded` counts the arguments that work. */
function guard(owner, name, heeded, instead) {
  const plain = owner[name];
  /** @type {(this: unknown, ...given: unknown[]) => unknown} */
  const value = function (...given) {
    if (given[heeded] !== undefined || given[heeded + 1] !== undefined) {
      throw new TypeError(`${name} cannot take a locale or options, since there is no Intl; ${instead}`);
    }
    return plain.apply(this, given);
  };
  Object.defineProperty(value, "name", { value: name });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

export function refuseLocales() {
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    guard(Date.prototype, name, 0, "use toISOString or the getUTC methods");
  }
  for (const owner of [Number.prototype, BigInt.prototype, Array.prototype, TYPED_ARRAY]) {
    guard(owner, "toLocaleString", 0, "use toFixed or toString, and replace");
  }
  guard(String.prototype, "localeCompare", 1, "without them it compares code points");
}
