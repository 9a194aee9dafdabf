// Stands in for a source that is read a page at a time, such as an API.

const ROWS_PER_PAGE = 500;
const [kind, pages, pauseMs = "0"] = dts.args;

/** @type {(page: number) => Dts.Row[]} */
function fetchPage(page) {
  if (page >= 2) dts.sleep(Number(pauseMs));
  const ids = Array.from({ length: ROWS_PER_PAGE }, (_, row) => page * ROWS_PER_PAGE + row + 1);
  return ids.map((id) => ({ id, name: `${kind} ${id}` }));
}

for (let page = 0; page < Number(pages); page++) dts.flow.write(fetchPage(page));
