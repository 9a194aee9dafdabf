import host from "stepwell:dts/events@1.0.0";
import exact from "stepwell:interpreter/exact";
import { expectArray, expectNumber, expectText } from "./arguments.js";
import { callHost } from "./failure.js";
import { format } from "./inspect.js";
import { toPublic } from "./values.js";

/** @param {unknown} value */
const text = (value) => (value === undefined || value === null ? "" : format([value]));

/**
 * SSIS's codes are often written unsigned, as 0xC0202009 is.
 * @param {unknown} value
 */
function eventCode(value) {
  const code = expectNumber(value ?? 0, "the event's code, which comes first,");
  if (code !== (code | 0) && code !== code >>> 0) throw new RangeError(`the code ${code} is not a 32-bit integer`);
  return code | 0;
}

/** @type {(fire: typeof host.fireError) => Dts.Events["fireError"]} */
const remark = (fire) => (code, subComponent, description) =>
  // A task may fire millions, so the usual arguments are taken without a further call.
  fire(
    typeof code === "number" && code === (code | 0) ? code : eventCode(code),
    subComponent === "" ? "" : text(subComponent),
    typeof description === "string" ? description.toWellFormed() : text(description),
  );

/** @type {Dts.Events} */
export const events = {
  fireInformation: remark(host.fireInformation),
  fireWarning: remark(host.fireWarning),
  fireError: remark(host.fireError),

  /** @type {(description: string, percent: number, count?: unknown, ...rest: unknown[]) => void} */
  fireProgress(description, percent, count, ...rest) {
    let units = count === undefined || count === null ? null : Math.trunc(expectNumber(count, "the count"));
    // SSIS passes the count as two halves of 32 bits.
    if (typeof rest[0] === "number") {
      const high = expectNumber(rest.shift(), "the count");
      if (high !== 0) units = (high | 0) * 2 ** 32 + ((units ?? 0) >>> 0);
    }
    if (units !== null && !Number.isSafeInteger(units)) throw new RangeError(`the count ${units} is too large`);
    const whole = Math.min(Math.max(expectNumber(percent, "the percentage"), 0), 100) | 0;
    host.fireProgress(text(description), whole, units, text(rest[0]));
  },

  fireCustomEvent(name, description, values, subComponent) {
    const list = Array.from(expectArray(values ?? [], "the event's arguments"));
    const converted = list.map((value) => toPublic(value ?? null, "an event's argument"));
    for (const value of converted) callHost(exact.check, value);
    host.fireCustomEvent(expectText(name, "the event's name"), text(description), converted, text(subComponent));
  },

  fireQueryCancel: () => host.fireQueryCancel(),
};
