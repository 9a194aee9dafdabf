// Reading and writing a file, a piece at a time.

import io from "wasi:io/poll@0.2.0";
import { attempt, locate } from "./folders.js";
import { newDecoder } from "./text.js";

const CHUNK = 1 << 16;
const FOLLOW = { symlinkFollow: true };

/** @type {(path: string) => Generator<Uint8Array, void>} */
export function* byteChunks(path) {
  const [folder, name] = locate(path);
  const file = attempt("read", path, () => folder.openAt(FOLLOW, name, {}, { read: true }));
  try {
    for (let offset = 0; ;) {
      const [chunk, atEnd] = attempt("read", path, () => file.read(CHUNK, offset));
      offset += chunk.length;
      if (chunk.length > 0) yield chunk;
      if (atEnd) return;
    }
  } finally {
    file.drop();
  }
}

/** @type {(path: string, options?: Dts.TextOptions | string, method?: "decode" | "decodeLines") => Generator<string>} */
export function* textChunks(path, options, method = "decode") {
  const label = (typeof options === "string" ? options : options?.encoding) ?? "utf-8";
  const [decoder, encoding] = newDecoder(label, "obey", true);
  /** @type {(bytes: Uint8Array, last: boolean) => string} */
  const decode = (bytes, last) => {
    const text = decoder[method](bytes, last);
    if (text !== null) return text;
    const cure = 'name its encoding, as in { encoding: "windows-1252" }';
    throw Object.assign(new Error(`${path} is not valid ${encoding}: ${cure}`), { code: "EILSEQ", path });
  };
  try {
    for (const chunk of byteChunks(path)) yield decode(chunk, false);
    yield decode(new Uint8Array(), true);
  } finally {
    decoder.drop();
  }
}

/** @type {Dts.Files["lines"]} */
export function* lines(path, options) {
  let unfinished = "";
  for (const text of textChunks(path, options, "decodeLines")) {
    const batch = text.split("\n");
    batch[0] = unfinished + batch[0];
    unfinished = /** @type {string} */ (batch.pop());
    for (const line of batch) yield line;
  }
  if (unfinished !== "") yield unfinished;
}

/** @type {(path: string, chunks: Iterable<Uint8Array>, append: boolean) => void} */
export function write(path, chunks, append) {
  const [folder, name] = locate(path);
  const flags = { create: true, truncate: !append };
  const file = attempt("write", path, () => folder.openAt(FOLLOW, name, flags, { write: true }));
  try {
    const stream = attempt("write", path, () => (append ? file.appendViaStream() : file.writeViaStream(0)));
    try {
      for (const bytes of chunks) attempt("write", path, () => writeAll(stream, bytes));
    } finally {
      stream.drop();
    }
  } finally {
    file.drop();
  }
}

/** @type {(stream: import("wasi:io/streams@0.2.0").OutputStream, bytes: Uint8Array) => void} */
function writeAll(stream, bytes) {
  for (let at = 0; at < bytes.length;) {
    const room = Math.min(stream.checkWrite(), CHUNK);
    if (room > 0) {
      stream.write(bytes.subarray(at, (at += room)));
      continue;
    }
    const pollable = stream.subscribe();
    io.poll([pollable]);
    pollable.drop();
  }
  stream.blockingFlush();
}
