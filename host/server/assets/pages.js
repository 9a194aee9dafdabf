// What the pages gain from a script: local times, live updates, and searches that need no click to go on.

const SHORTEST_PAUSE_MS = 1000;
const CLOCK = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const DAY = /** @type {const} */ ({ month: "short", day: "numeric" });

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const TIME_STYLES = {
  hour: CLOCK,
  day: DAY,
  precise: { ...CLOCK, second: "2-digit", fractionalSecondDigits: 3 },
  moment: { ...DAY, ...CLOCK, second: "2-digit" },
  full: { ...DAY, ...CLOCK, second: "2-digit", year: "numeric", weekday: "short", timeZoneName: "short" },
};
const formats = new Map(Object.entries(TIME_STYLES).map(([name, style]) => [name, Intl.DateTimeFormat([], style)]));

/** @param {ParentNode} root */
function localizeTimes(root) {
  for (const element of root.querySelectorAll("[data-time]")) {
    const time = new Date(element.getAttribute("datetime") ?? element.getAttribute("data-at") ?? 0);
    const style = element.getAttribute("data-time") ?? "";
    const needsYear = style === "moment" && time.getFullYear() !== new Date().getFullYear();
    element.textContent = formats.get(needsYear ? "full" : style)?.format(time) ?? "";
    element.setAttribute("title", formats.get("full")?.format(time) ?? "");
  }
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Says why the page is not up to date, or with no text that it is.
 * @param {string} text
 */
function warn(text) {
  const notice = document.getElementById("connection");
  if (notice && notice.textContent !== text) notice.textContent = text;
}

/**
 * Asks until the server answers. Gives nothing if it refuses, which asking again would not change.
 * @param {string} address
 * @returns {Promise<Element | null>}
 */
async function fetchMain(address) {
  for (; ; await pause(3 * SHORTEST_PAUSE_MS)) {
    const response = await fetch(address, { headers: { accept: "text/html" } }).catch(() => null);
    const html = await response?.text().catch(() => null);
    if (response?.ok && html && !response.redirected) {
      const page = new DOMParser().parseFromString(html, "text/html");
      localizeTimes(page);
      warn("");
      return page.querySelector("main");
    }
    if (response && html && response.status < 500) {
      warn("This page no longer updates. Reload it to see why.");
      return null;
    }
    warn("The server does not answer, so this page is out of date. Trying again…");
  }
}

/** @param {Node} node */
function isSelected(node) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && selection.containsNode(node, true);
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element && node.getAttribute("id") ? `#${node.getAttribute("id")}` : "");

/** @param {Node} node */
function remove(node) {
  const parent = node.parentElement;
  if (parent && node.contains(document.activeElement)) {
    parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
  parent?.removeChild(node);
}

/**
 * Makes `shown` like `fresh`. It moves no node that stays, and leaves alone what is typed, opened or selected.
 * @param {Node} shown
 * @param {Node} fresh
 * @returns {boolean} False if a selection kept something from changing.
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return true;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (isSelected(shown)) return false;
    shown.nodeValue = fresh.nodeValue;
    return true;
  }
  if (shown.matches("input, select, textarea, [data-continued]")) return true;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "tabindex" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  return updateChildren(shown, fresh);
}

/**
 * Children are paired by their ids, and those with none by their kind and order.
 * @param {Element} shown
 * @param {Element} fresh
 */
function updateChildren(shown, fresh) {
  const kindOf = (/** @type {Node} */ node) => node.nodeName + keyOf(node);
  const unpaired = Map.groupBy(shown.childNodes, kindOf);
  const pairs = [...fresh.childNodes].map((node) => ({ node, old: unpaired.get(kindOf(node))?.shift() }));
  const left = new Set([...unpaired.values()].flat());
  let whole = true;
  for (const node of left) {
    if (isSelected(node)) whole = false;
    else remove(node);
  }
  let next = shown.firstChild;
  for (const { node, old } of pairs) {
    while (next && left.has(next)) next = next.nextSibling;
    if (old === next) next = old.nextSibling;
    else shown.insertBefore(old ?? node.cloneNode(true), next);
    if (old) whole = update(old, node) && whole;
  }
  return whole;
}

/**
 * As `update`, and a control that is in use stays where it is on the screen, though rows above it grow or shrink.
 * @param {Element} main
 * @param {Element} fresh
 */
function updateSteadily(main, fresh) {
  const control = main.querySelector(":is(input, select, button, summary):focus");
  const top = control?.getBoundingClientRect().top ?? -1;
  const whole = update(main, fresh);
  if (control?.isConnected && top >= 0 && top < innerHeight) scrollBy(0, control.getBoundingClientRect().top - top);
  return whole;
}

/**
 * Keeps the page current for as long as the server marks it as live.
 * @param {Element} main
 */
async function follow(main) {
  let whole = true;
  /** @type {Element | null} */
  let fresh = main;
  while (fresh && (main.hasAttribute("data-live") || !whole)) {
    await pause(SHORTEST_PAUSE_MS * Number(main.getAttribute("data-live") ?? 1));
    if (document.hidden) continue;
    if (main.hasAttribute("data-live")) fresh = await fetchMain(location.href);
    if (fresh) whole = updateSteadily(main, fresh);
    document.title = main.getAttribute("data-title") ?? document.title;
    void continueSearch();
  }
}

/** The server searches a huge run a stretch at a time. This asks for the next until a page is full or none is left. */
async function continueSearch() {
  const results = document.getElementById("results");
  if (!results || results.hasAttribute("data-continued")) return;
  for (let link; (link = results.querySelector("a[data-continue]")) instanceof HTMLAnchorElement;) {
    if (results.querySelectorAll("tbody tr").length >= Number(link.dataset.continue)) return;
    results.setAttribute("data-continued", "");
    results.setAttribute("aria-busy", "true");
    const more = (await fetchMain(link.href))?.querySelector("#results");
    results.removeAttribute("aria-busy");
    if (!more) return;
    more.querySelector("tbody")?.prepend(...results.querySelectorAll("tbody tr"));
    results.replaceChildren(...more.childNodes);
  }
}

/**
 * An exported page has no server to search it.
 * @param {HTMLFormElement} form
 */
function searchInPlace(form) {
  const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#results tbody tr"));
  const search = () => {
    const fields = new FormData(form);
    const [text, severity, step] = ["text", "severity", "step"].map((name) => String(fields.get(name) ?? ""));
    const beneath = step.replace(/\/?$/, "/");
    let found = 0;
    for (const row of rows) {
      const matches =
        (row.querySelector(".text")?.textContent ?? "").toLowerCase().includes(text.toLowerCase()) &&
        (severity === "" || (row.dataset.severities ?? "").split(" ").includes(severity)) &&
        `${row.dataset.step}/`.startsWith(beneath);
      row.toggleAttribute("hidden", !matches);
      if (matches) found++;
    }
    form.querySelector("output")?.replaceChildren(`${found.toLocaleString()} of ${rows.length.toLocaleString()}`);
  };
  for (const event of ["input", "change"]) form.addEventListener(event, search);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
}

localizeTimes(document);
document.querySelectorAll("main").forEach(follow);
document.querySelectorAll("form").forEach((form) => form.hasAttribute("data-in-place") && searchInPlace(form));
void continueSearch();
