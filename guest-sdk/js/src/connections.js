import host from "stepwell:dts/connections@1.0.0";
import { expectText, toText } from "./arguments.js";
import { database } from "./database.js";
import { callHost } from "./failure.js";
import { fetchFrom } from "./fetch.js";
import { send } from "./mail.js";

/** @type {Dts.Task["connections"]} */
export const connections = {
  /** @type {(name: string) => any} */
  get(given) {
    const name = expectText(given, "a connection's name");
    const { tag: kind, val: address } = callHost(host.get, name);
    return { ...unavailable(name, kind), name, kind, ...methods(name, kind, address) };
  },
};

/** @type {(name: string, kind: string, address: string) => object} */
function methods(name, kind, address) {
  switch (kind) {
    case "database":
      return database(name);
    case "http":
      return {
        url: address,
        fetch: (/** @type {unknown} */ path = "", /** @type {unknown} */ options) =>
          fetchFrom(beneath(address, toText(path)), path, options),
      };
    case "smtp":
      return { send: (/** @type {Dts.Mail} */ mail) => send(name, mail) };
    default:
      return { path: address };
  }
}

/**
 * A relative path goes beneath the connection's URL, whether or not that ends with a slash.
 * @type {(url: string, path: string) => string}
 */
const beneath = (url, path) => (url.endsWith("/") || path === "" || path.startsWith("?") ? url : `${url}/`);

/**
 * Stand-ins for the methods of the other kinds, since QuickJS would only say "not a function".
 * @type {(name: string, kind: string) => object}
 */
function unavailable(name, kind) {
  const refusal = (/** @type {string} */ method) => () => {
    throw new TypeError(`${name} is a connection of the kind "${kind}", which has no ${method}()`);
  };
  return Object.fromEntries(["query", "execute", "fetch", "send"].map((method) => [method, refusal(method)]));
}
