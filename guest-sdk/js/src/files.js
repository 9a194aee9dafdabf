import { describe, expectBytes, expectText } from "./arguments.js";
import { byteChunks, lines, textChunks, write } from "./contents.js";
import { attempt, locate } from "./folders.js";
import { concatenate, contentBytes, encode } from "./text.js";

const BATCH_CHARACTERS = 1 << 16;

/** @type {Dts.Files} */
export const files = {
  lines,
  readText: (path, options) => [...textChunks(path, options)].join(""),
  readBytes: (path) => concatenate([...byteChunks(path)]),
  writeText: (path, text, options) => write(path, [encode(expectText(text, "the text"))], appends(options)),
  writeBytes: (path, bytes, options) => write(path, [expectBytes(bytes, "the content")], appends(options)),
  append: (path, content) => write(path, [contentBytes(content, "the content")], true),

  writeLines(path, source, options) {
    if (typeof source !== "object" || !source?.[Symbol.iterator]) {
      throw new TypeError(`the lines must be an array or another iterable, not ${describe(source)}`);
    }
    write(path, batches(source, expectText(options?.newline ?? "\n", "`newline`")), appends(options));
  },

  list(path) {
    const [folder, name] = locate(path);
    return attempt("list", path, () => entries(folder, name).map((entry) => entry.name)).sort();
  },

  stat(path) {
    const [folder, name] = locate(path);
    const stat = attempt("find", path, () => folder.statAt({ symlinkFollow: true }, name));
    const { seconds = 0, nanoseconds = 0 } = stat.dataModificationTimestamp ?? {};
    const modified = new Date(seconds * 1000 + nanoseconds / 1e6);
    return { size: stat.size, modified, isFile: stat.type === "regular-file", isFolder: stat.type === "directory" };
  },

  exists(path) {
    try {
      return Boolean(files.stat(path));
    } catch (error) {
      if (["ENOENT", "ENOTDIR"].includes(/** @type {any} */ (error).code)) return false;
      throw error;
    }
  },

  mkdir(path) {
    if (files.exists(path) && files.stat(path).isFolder) return;
    const [folder, name] = locate(path);
    files.mkdir(path.replace(/\/+[^/]+\/*$/, ""));
    try {
      attempt("make", path, () => folder.createDirectoryAt(name));
    } catch (error) {
      // Another task may have made it meanwhile.
      if (!files.exists(path) || !files.stat(path).isFolder) throw error;
    }
  },

  rename(from, to) {
    const [[folder, name], [target, targetName]] = [locate(from), locate(to)];
    attempt(`rename ${from} to`, to, () => folder.renameAt(name, target, targetName));
  },

  remove(path, options) {
    const [folder, name] = locate(path);
    attempt("remove", path, () => remove(folder, name, folder.statAt({}, name).type, Boolean(options?.recursive)));
  },
};

/** @type {(options: any) => boolean} */
function appends(options) {
  for (const [name, value] of Object.entries(typeof options === "string" ? { encoding: options } : (options ?? {}))) {
    if (name !== "append" && name !== "newline" && !(name === "encoding" && /^utf-?8$/i.test(value))) {
      throw new TypeError(`cannot write with ${name}: ${value}; text is UTF-8, and \`append: true\` adds to a file`);
    }
  }
  return Boolean(options?.append);
}

/** @type {(source: Iterable<string>, newline: string) => Generator<Uint8Array>} */
function* batches(source, newline) {
  let [batch, size] = [/** @type {string[]} */ ([]), 0];
  for (const line of source) {
    batch.push(typeof line === "string" ? line : expectText(line, "a line"));
    if ((size += line.length + 1) < BATCH_CHARACTERS) continue;
    yield encode(batch.join(newline) + newline);
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield encode(batch.join(newline) + newline);
}

/** @type {(folder: import("./folders.js").Descriptor, name: string) => { name: string, type: string }[]} */
function entries(folder, name) {
  const directory = folder.openAt({ symlinkFollow: true }, name, { directory: true }, { read: true });
  let stream;
  try {
    stream = directory.readDirectory();
    const found = [];
    for (let entry; (entry = stream.readDirectoryEntry());) found.push(entry);
    return found;
  } finally {
    stream?.drop();
    directory.drop();
  }
}

/** @type {(folder: import("./folders.js").Descriptor, name: string, type: string, recursive: boolean) => void} */
function remove(folder, name, type, recursive) {
  if (type !== "directory") return folder.unlinkFileAt(name);
  if (name === ".") throw new Error("a connection's own folder cannot be removed");
  if (recursive) for (const entry of entries(folder, name)) remove(folder, `${name}/${entry.name}`, entry.type, true);
  folder.removeDirectoryAt(name);
}
