// From a path to the folder connection that holds it, and from WASI's error codes to errors that people can read.

import preopens from "wasi:filesystem/preopens@0.2.0";
import types from "wasi:filesystem/types@0.2.0";
import { expectText } from "./arguments.js";

/** @typedef {import("wasi:filesystem/types@0.2.0").Descriptor} Descriptor */

const REFUSED = "not permitted: the path leads out of its folder, or the connection lacks `write: true`";

/** @type {Record<string, [code: string, cause: string]>} */
const CAUSES = {
  access: ["EACCES", "permission denied"],
  "bad-descriptor": ["EISDIR", "it is a folder"],
  "cross-device": ["EXDEV", "the folders are on different disks"],
  exist: ["EEXIST", "it exists already"],
  "insufficient-space": ["ENOSPC", "the disk is full"],
  "is-directory": ["EISDIR", "it is a folder"],
  "name-too-long": ["ENAMETOOLONG", "the name is too long"],
  "no-entry": ["ENOENT", "there is no such file or folder"],
  "not-directory": ["ENOTDIR", "it is not a folder, or is beneath a file"],
  "not-empty": ["ENOTEMPTY", "the folder is not empty"],
  "not-permitted": ["EPERM", REFUSED],
  "read-only": ["EROFS", "the connection lacks `write: true`"],
};

/** @type {Map<string, Descriptor> | undefined} */
let folders;

/**
 * The connection's folder, and the path within it.
 * @type {(path: unknown) => [Descriptor, string]}
 */
export function locate(given) {
  const path = expectText(given, "a path");
  folders ??= new Map(preopens.getDirectories().map(([folder, root]) => [root, folder]));
  for (const [root, folder] of folders) {
    if (path === root || path.startsWith(`${root}/`))
      return [folder, path.slice(root.length).replace(/^\/+/, "") || "."];
  }
  const known = folders.size > 0 ? `this step has ${[...folders.keys()].join(", ")}` : "this step has none";
  const message = `${path} is in no folder connection that the step lists in \`uses\`: ${known}`;
  throw Object.assign(new Error(message), { code: "EPERM", path });
}

/**
 * Runs calls to WASI, and names the path and the cause if one fails.
 * @type {<T>(action: string, path: string, calls: () => T) => T}
 */
export function attempt(action, path, calls) {
  try {
    return calls();
  } catch (error) {
    const payload = /** @type {any} */ (error)?.payload;
    if (payload === undefined) throw error;
    const name = typeof payload === "string" ? payload : streamCause(payload.val);
    const [code, cause] = CAUSES[name] ?? ["EIO", name];
    throw Object.assign(new Error(`cannot ${action} ${path}: ${cause}`), { code, path });
  }
}

/** @param {import("wasi:io/streams@0.2.0").IoError} [error] */
function streamCause(error) {
  const cause = error ? (types.filesystemErrorCode(error) ?? error.toDebugString()) : "the file was closed";
  error?.drop();
  return cause;
}
