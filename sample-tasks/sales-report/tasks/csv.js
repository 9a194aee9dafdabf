// Enough CSV for this sample: quoted fields, but no line breaks inside them.

const FIELD = /(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g;

/**
 * Yields each row by its column names, and reports progress as it goes.
 * @param {string} path
 * @param {string} activity
 * @returns {Generator<Record<string, string>>}
 */
export function* readRows(path, activity) {
  const pause = Number(dts.variables.get("$Package::PauseMs"));
  const [header, ...lines] = dts.files.lines(path);
  const names = split(header);
  for (const [index, line] of lines.entries()) {
    yield Object.fromEntries(split(line).map((field, column) => [names[column], field]));
    const done = index + 1;
    if (done % 100 === 0 || done === lines.length) {
      dts.events.fireProgress(activity, Math.floor((100 * done) / lines.length), done);
      dts.sleep(pause);
    }
  }
}

/**
 * @param {string} path
 * @param {string[]} names
 * @param {Record<string, string | number>[]} rows
 */
export function writeRows(path, names, rows) {
  const lines = [names, ...rows.map((row) => names.map((name) => String(row[name])))];
  dts.files.writeText(path, lines.map((fields) => fields.map(quote).join(",") + "\n").join(""));
}

/**
 * @param {string} line
 * @returns {string[]}
 */
function split(line) {
  return Array.from(line.matchAll(FIELD), ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare);
}

/**
 * @param {string} field
 * @returns {string}
 */
function quote(field) {
  return /[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}
