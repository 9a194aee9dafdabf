import host from "stepwell:interpreter/text";
import { asBytes, describe, expectBytes, toText } from "./arguments.js";

/** @typedef {import("stepwell:interpreter/text").Decoder} Decoder */

/** Keeps each call well below the host's limit on the size of its arguments. */
const PIECE = 1 << 20;
const EMPTY = new Uint8Array();

/** @type {(label: unknown, mark: "obey" | "drop" | "keep", strict: boolean) => [Decoder, string]} */
export function newDecoder(label, mark, strict) {
  const found = host.newDecoder(toText(label), mark, strict);
  if (!found) throw new RangeError(`"${label}" is not an encoding: try "utf-8", "utf-16le" or "windows-1252"`);
  return found;
}

/** @type {(chunks: Uint8Array[]) => Uint8Array} */
export function concatenate(chunks) {
  if (chunks.length === 1) return chunks[0];
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole;
}

/** @param {string} text */
export function encode(text) {
  const chunks = [];
  for (let at = 0, end; at < text.length; at = end) {
    end = at + PIECE;
    if (Number(text.codePointAt(end - 1)) > 0xffff) end++;
    chunks.push(host.encode(text.slice(at, end).toWellFormed()));
  }
  return concatenate(chunks);
}

/** @type {(content: unknown, what: string) => Uint8Array} */
export function contentBytes(content, what) {
  const bytes = typeof content === "string" ? encode(content) : asBytes(content);
  if (!bytes) throw new TypeError(`${what} must be a string or bytes, not ${describe(content)}`);
  return bytes;
}

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return encode(String(text));
  }

  /** @type {(text: string, target: Uint8Array) => { read: number, written: number }} */
  encodeInto(text, target) {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, target.length);
    while (written > 0 && (bytes[written] & 0xc0) === 0x80) written--;
    target.set(bytes.subarray(0, written));
    return { read: new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, written)).length, written };
  }
}

export class TextDecoder {
  /** @type {Decoder | undefined} Held only in the middle of a stream, since it takes one of the task's handles. */
  #decoder;

  /**
   * @param {string} [label]
   * @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options]
   */
  constructor(label = "utf-8", options = {}) {
    const [decoder, name] = newDecoder(label, "keep", false);
    decoder.drop();
    this.encoding = name.toLowerCase();
    this.fatal = Boolean(options.fatal);
    this.ignoreBOM = Boolean(options.ignoreBOM);
  }

  /** @type {(input?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }) => string} */
  decode(input = EMPTY, options = {}) {
    const bytes = expectBytes(input, "the input");
    const ends = !options.stream;
    const decoder = (this.#decoder ??= newDecoder(this.encoding, this.ignoreBOM ? "keep" : "drop", !!this.fatal)[0]);
    /** @type {string | null} */
    let text = "";
    for (let at = 0; text !== null && (at === 0 || at < bytes.length); at += PIECE) {
      const piece = decoder.decode(bytes.subarray(at, at + PIECE), ends && at + PIECE >= bytes.length);
      text = piece === null ? null : text + piece;
    }
    if (ends || text === null) {
      decoder.drop();
      this.#decoder = undefined;
    }
    if (text === null) throw new TypeError(`the bytes are not valid ${this.encoding}`);
    return text;
  }
}
