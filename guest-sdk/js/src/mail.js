import host from "stepwell:dts/mail@1.0.0";
import { describe, expectText } from "./arguments.js";
import { callHost } from "./failure.js";
import { files } from "./files.js";
import { contentBytes } from "./text.js";

const KEYS = ["from", "to", "cc", "subject", "body", "attach"];

/** @type {<T>(value: T | T[] | undefined) => T[]} */
const list = (value) =>
  Array.isArray(value) ? Array.from(value) : value === undefined || value === null ? [] : [value];

/** @type {(connection: string, mail: Dts.Mail) => void} */
export function send(connection, mail) {
  if (typeof mail !== "object" || mail === null) throw new TypeError(`a mail is an object, not ${describe(mail)}`);
  const unknown = Object.keys(mail).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw new TypeError(`a mail has no \`${unknown}\`: its keys are ${KEYS.join(", ")}`);
  callHost(host.send, connection, {
    from: expectText(mail.from, "`from`"),
    to: list(mail.to).map((address) => expectText(address, "an address in `to`")),
    cc: list(mail.cc).map((address) => expectText(address, "an address in `cc`")),
    subject: expectText(mail.subject ?? "", "`subject`"),
    body: expectText(mail.body ?? "", "`body`"),
    attachments: list(mail.attach).map(attachment),
  });
}

/** @param {Dts.Attachment} item */
function attachment(item) {
  const { name, content } =
    typeof item === "string" ? { name: item.split("/").at(-1), content: files.readBytes(item) } : (item ?? {});
  return { name: expectText(name, "an attachment's name"), content: contentBytes(content, "an attachment's content") };
}
