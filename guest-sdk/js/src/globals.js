// What a script finds beside the language's own objects.

import { AbortController, AbortSignal } from "./abort.js";
import { structuredClone } from "./clone.js";
import { console } from "./console.js";
import { dts } from "./dts.js";
import { thrown } from "./failure.js";
import { fetch } from "./fetch.js";
import { Headers } from "./headers.js";
import { parseJson } from "./json.js";
import { refuseLocales } from "./locales.js";
import { queueMicrotask, track } from "./promises.js";
import { URLSearchParams } from "./query.js";
import { crypto, random } from "./random.js";
import { Response } from "./response.js";
import { TextDecoder, TextEncoder } from "./text.js";
import { clearTimer, performance, setInterval, setTimeout } from "./timers.js";
import { URL } from "./url.js";

const globals = {
  AbortController,
  AbortSignal,
  clearInterval: clearTimer,
  clearTimeout: clearTimer,
  console,
  crypto,
  dts,
  fetch,
  Headers,
  performance,
  queueMicrotask,
  Response,
  self: globalThis,
  setInterval,
  setTimeout,
  structuredClone,
  TextDecoder,
  TextEncoder,
  URL,
  URLSearchParams,
  // The host adds calls to these when it prepares a script.
  __stepwell: Object.freeze({ json: parseJson, thrown, track }),
};

for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true, enumerable: false });
}
Reflect.deleteProperty(globalThis, "wit");
Math.random = random;
refuseLocales();
// The prelude's own frames count against this limit, and the script's must still fit.
Object.assign(Error, { stackTraceLimit: 20 });
