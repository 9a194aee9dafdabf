// The imports of host/javascript/wit/world.wit, as the prelude sees them. A `result` returns its value, or throws an
// Error whose `payload` is the error's.

interface Resource {
  drop(): void;
}

interface Variant {
  tag: string;
  val?: any;
}

declare module "stepwell:dts/events@1.0.0" {
  type Remark = (code: number, subComponent: string, description: string) => void;
  const events: {
    fireInformation: Remark;
    fireWarning: Remark;
    fireError: Remark;
    fireProgress(description: string, percent: number, count: number | null, subComponent: string): void;
    fireCustomEvent(name: string, text: string, values: Variant[], subComponent: string): void;
    fireQueryCancel(): boolean;
    log(text: string): void;
  };
  export default events;
}

declare module "stepwell:dts/variables@1.0.0" {
  const variables: { set(name: string, value: Variant): void };
  export default variables;
}

declare module "stepwell:dts/connections@1.0.0" {
  const connections: { get(name: string): Variant };
  export default connections;
}

declare module "stepwell:dts/mail@1.0.0" {
  interface Message {
    from: string;
    to: string[];
    cc: string[];
    subject: string;
    body: string;
    attachments: { name: string; content: Uint8Array }[];
  }
  const mail: { send(connection: string, message: Message): void };
  export default mail;
}

declare module "stepwell:interpreter/script" {
  const script: { entry(): [name: string, source: string]; locate(module: string, line: number): string | null };
  export default script;
}

declare module "wasi:clocks/monotonic-clock@0.3.0" {
  const clock: { waitFor(nanoseconds: number): Promise<void> };
  export default clock;
}

declare module "stepwell:interpreter/exact" {
  export type Value = Variant;
  export interface Cursor extends Resource {
    columns(): string[];
    next(): string;
  }
  const exact: {
    getVariable(name: string): Value;
    check(value: Value): void;
    query(connection: string, statement: string, parameters: string): Cursor;
    execute(connection: string, statement: string, parameters: string): number;
    transact(connection: string, step: "begin" | "commit" | "rollback"): void;
    readRows(): string | null;
    writeRows(columns: string[], lines: string, values: string): void;
    rejectRow(line: number, column: string | null, reason: string): void;
  };
  export default exact;
}

declare module "stepwell:interpreter/text" {
  export interface Decoder extends Resource {
    decodeLines(bytes: Uint8Array, last: boolean): string | null;
    decode(bytes: Uint8Array, last: boolean): string | null;
  }
  const text: {
    newDecoder(label: string, mark: "obey" | "drop" | "keep", strict: boolean): [Decoder, string] | null;
    encode(text: string): Uint8Array;
  };
  export default text;
}

declare module "stepwell:interpreter/urls" {
  type Part = "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash";
  export type Parts = Record<Part | "href" | "origin", string>;
  const urls: {
    parse(url: string, base: string | null, change: [string, string] | null): Parts | null;
    parseQuery(query: string): [string, string][];
    formatQuery(pairs: [string, string][]): string;
  };
  export default urls;
}

declare module "wasi:cli/environment@0.2.0" {
  const environment: { getArguments(): string[]; getEnvironment(): [string, string][] };
  export default environment;
}

declare module "wasi:random/random@0.2.0" {
  const random: { getRandomBytes(length: number): Uint8Array };
  export default random;
}

declare module "wasi:io/poll@0.2.0" {
  export type Pollable = Resource;
  const io: { poll(pollables: Pollable[]): Iterable<number> };
  export default io;
}

declare module "wasi:io/streams@0.2.0" {
  export interface IoError extends Resource {
    toDebugString(): string;
  }
  export interface InputStream extends Resource {
    read(length: number): Uint8Array;
    subscribe(): Resource;
  }
  export interface OutputStream extends Resource {
    checkWrite(): number;
    write(bytes: Uint8Array): void;
    blockingFlush(): void;
    subscribe(): Resource;
  }
}

declare module "wasi:clocks/monotonic-clock@0.2.0" {
  const clock: { now(): number; subscribeDuration(nanoseconds: number): Resource };
  export default clock;
}

declare module "wasi:filesystem/types@0.2.0" {
  import { IoError, OutputStream } from "wasi:io/streams@0.2.0";
  type Flags = Record<string, boolean>;
  interface Stat {
    type: string;
    size: number;
    dataModificationTimestamp: { seconds: number; nanoseconds: number } | null;
  }
  export interface Descriptor extends Resource {
    writeViaStream(offset: number): OutputStream;
    appendViaStream(): OutputStream;
    read(length: number, offset: number): [Uint8Array, boolean];
    readDirectory(): Resource & { readDirectoryEntry(): { name: string; type: string } | null };
    createDirectoryAt(path: string): void;
    statAt(pathFlags: Flags, path: string): Stat;
    openAt(pathFlags: Flags, path: string, openFlags: Flags, flags: Flags): Descriptor;
    removeDirectoryAt(path: string): void;
    renameAt(path: string, target: Descriptor, targetPath: string): void;
    unlinkFileAt(path: string): void;
  }
  const types: { filesystemErrorCode(error: IoError): string | null };
  export default types;
}

declare module "wasi:filesystem/preopens@0.2.0" {
  const preopens: { getDirectories(): [import("wasi:filesystem/types@0.2.0").Descriptor, string][] };
  export default preopens;
}

declare module "wasi:http/types@0.2.0" {
  import { InputStream, IoError, OutputStream } from "wasi:io/streams@0.2.0";
  interface Fields extends Resource {
    append(name: string, value: Uint8Array): void;
    entries(): [string, Uint8Array][];
  }
  export interface OutgoingBody extends Resource {
    write(): OutputStream;
  }
  export interface OutgoingRequest extends Resource {
    body(): OutgoingBody;
    setMethod(method: Variant): void;
    setScheme(scheme: Variant): void;
    setAuthority(authority: string): void;
    setPathWithQuery(path: string): void;
  }
  export interface IncomingResponse extends Resource {
    status(): number;
    headers(): Fields;
    consume(): Resource & { stream(): InputStream };
  }
  const types: {
    httpErrorCode(error: IoError): Variant | null;
    Fields: new () => Fields;
    OutgoingRequest: new (headers: Fields) => OutgoingRequest;
    OutgoingBody: { finish(body: OutgoingBody, trailers: null): void };
  };
  export default types;
}

declare module "wasi:http/outgoing-handler@0.2.0" {
  import { OutgoingRequest } from "wasi:http/types@0.2.0";
  const handler: {
    handle(request: OutgoingRequest, options: null): Resource & { subscribe(): Resource; get(): Variant | null };
  };
  export default handler;
}
