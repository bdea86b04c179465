// The matrix of the HTML report. Text from the run enters the page only as text nodes.
/* global document, Option, HTMLElement, HTMLButtonElement, HTMLDialogElement, HTMLFormElement,
   HTMLInputElement, HTMLScriptElement, HTMLSelectElement, HTMLTableSectionElement */

/**
 * `Cell` and `Row` of html.rs.
 * @typedef {[pointer: string, expected: string | null, actual: string | null]} Difference
 * @typedef {object} Cell
 * @property {string} status
 * @property {string} [reason]
 * @property {Difference[]} [differences]
 * @property {string[]} [unchecked]
 * @property {string[]} [notes]
 * @property {string} [rerun]
 * @typedef {object} Row
 * @property {number} file
 * @property {string | null} operation
 * @property {string | null} description
 * @property {string | null} location
 * @property {string | null} input
 * @property {(Cell | null)[]} cells
 * @typedef {Row & { name: string, searchable: string }} Case
 */

const PAGE_ROWS = 200;
const MOST_DIFFERENCES = 500;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {(selector: string) => string[]} */
const textsOf = (selector) =>
  Array.from(document.querySelectorAll(selector), (found) => found.textContent ?? "");

const implementations = textsOf("#implementations tbody th");
const files = textsOf("#files button");
const filters = byId("filters", HTMLFormElement);
const text = byId("text", HTMLInputElement);
const file = byId("file", HTMLSelectElement);
const disagreeing = byId("disagreeing", HTMLInputElement);
const previous = byId("previous", HTMLButtonElement);
const next = byId("next", HTMLButtonElement);
const rows = byId("rows", HTMLTableSectionElement);

/** @type {[name: string, row: Row][]} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
/** @type {Case[]} */
const cases = data.map(([name, row]) => {
  const words = [name, row.operation, row.description, ...row.cells.map((cell) => cell?.reason)];
  return { ...row, name, searchable: words.join("\n").toLowerCase() };
});
/** @type {(row: Case) => number} */
const failing = (row) =>
  Number(row.cells.some((cell) => cell?.status === "fail" || cell?.status === "error"));
cases.sort((a, b) => failing(b) - failing(a));

let matching = cases;
let first = 0;

/** @returns {void} */
function applyFilters() {
  const words = text.value.toLowerCase().split(/\s+/);
  const statuses = new FormData(filters).getAll("status");
  const fileIndex = file.selectedIndex - 1;
  const mustDisagree = disagreeing.checked;
  matching = cases.filter(
    (row) =>
      (fileIndex < 0 || row.file === fileIndex) &&
      (statuses.length === 0 || row.cells.some((cell) => cell && statuses.includes(cell.status))) &&
      (!mustDisagree || new Set(row.cells.flatMap((cell) => cell?.status ?? [])).size > 1) &&
      words.every((word) => row.searchable.includes(word)),
  );
  showPage(0);
}

/**
 * @param {number} start
 * @returns {void}
 */
function showPage(start) {
  if (start < 0 || (start > 0 && start >= matching.length)) return;
  first = start;
  const shown = matching.slice(first, first + PAGE_ROWS);
  rows.replaceChildren(...shown.map(matrixRow));
  rows.querySelector("button")?.setAttribute("tabindex", "0");
  rows.closest(".frame")?.scrollTo(0, 0);
  byId("range", HTMLElement).textContent = shown.length
    ? `${first + 1}–${first + shown.length} of ${matching.length}, failures first`
    : "No case matches";
  // A button that is really disabled would drop the keyboard's focus.
  previous.ariaDisabled = String(first === 0);
  next.ariaDisabled = String(first + PAGE_ROWS >= matching.length);
}

/**
 * @param {Case} row
 * @returns {HTMLTableRowElement}
 */
function matrixRow(row) {
  const label = `${files[row.file]}::`;
  const split = row.name.startsWith(label) ? label.length : 0;
  const heading = element(
    "th",
    "",
    element("span", "quiet", row.name.slice(0, split)),
    row.name.slice(split),
  );
  heading.scope = "row";
  const cells = implementations.map((implementation, column) => {
    const cell = row.cells[column];
    if (!cell) return element("td", "quiet", "not run");
    const button = element("button", `status ${cell.status}`, cell.status);
    button.tabIndex = -1;
    button.addEventListener("click", () => showDetail(row, cell, implementation));
    return element("td", "", button);
  });
  return element("tr", "", heading, ...cells);
}

/**
 * @param {Case} row
 * @param {Cell} cell
 * @param {string} implementation
 * @returns {void}
 */
function showDetail(row, cell, implementation) {
  /** @type {(title: string, content: Node[]) => Node[]} */
  const part = (title, content) => (content.length ? [element("h3", "", title), ...content] : []);
  /** @type {(content: string | null | undefined) => Node[]} */
  const block = (content) => (content ? [element("pre", "", content)] : []);
  const differences = cell.differences ?? [];
  const leftOut = differences.length - MOST_DIFFERENCES;

  byId("detail-title", HTMLElement).textContent = row.name;
  byId("detail-body", HTMLElement).replaceChildren(
    element("p", "", element("span", `status ${cell.status}`, cell.status), ` ${implementation}`),
    element("p", "quiet", [row.operation, row.location].filter(Boolean).join(" · ")),
    element("p", "", row.description ?? ""),
    ...part("Reason", block(cell.reason)),
    ...part("Differences", differences.slice(0, MOST_DIFFERENCES).flatMap(describe)),
    ...block(leftOut > 0 ? `and ${leftOut} more, which the JSON report lists` : null),
    ...part("Unchecked", block(cell.unchecked?.join("\n"))),
    ...part("Notes", block(cell.notes?.join("\n"))),
    ...part("Input", block(row.input && indented(row.input))),
    ...part("Rerun", block(cell.rerun)),
  );
  byId("detail", HTMLDialogElement).showModal();
}

/**
 * @param {Difference} difference
 * @returns {Node[]}
 */
function describe([pointer, expected, actual]) {
  /** @type {(title: string, value: string | null) => Node[]} */
  const side = (title, value) => [
    element("dt", "", title),
    element(
      "dd",
      "",
      value === null ? element("pre", "quiet", "(absent)") : element("pre", "", indented(value)),
    ),
  ];
  return [
    element("code", "", pointer || "(the whole output)"),
    element("dl", "sides", ...side("expected", expected), ...side("actual", actual)),
  ];
}

/**
 * Lays out JSON text without parsing it, which would round numbers and reorder members.
 * @param {string} json
 * @returns {string}
 */
function indented(json) {
  let depth = 0;
  /** @type {(change: number) => string} */
  const lineBreak = (change) => `\n${"  ".repeat(Math.max(0, (depth += change)))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"?|\[\]|\{\}|[[\]{},:]|\s+/g, (token) => {
    if (token === "[" || token === "{") return token + lineBreak(1);
    if (token === "]" || token === "}") return lineBreak(-1) + token;
    if (token === ",") return token + lineBreak(0);
    return token === ":" ? ": " : token.trimStart();
  });
}

/** @type {Record<string, [down: number, right: number] | undefined>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * The matrix is one stop for the Tab key; the arrow keys move within it, past cells with no result.
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function moveFocus(event) {
  const step = STEPS[event.key];
  const origin = document.activeElement;
  let column = origin?.closest("td")?.cellIndex;
  let line = origin?.closest("tr")?.sectionRowIndex;
  if (!step || event.altKey || column === undefined || line === undefined) return;
  event.preventDefault();
  for (;;) {
    /** @type {HTMLTableCellElement | undefined} */
    const cell = rows.rows[(line += step[0])]?.cells[(column += step[1])];
    const button = cell?.querySelector("button");
    if (!cell || button) return button?.focus();
  }
}

files.forEach((label) => file.add(new Option(label)));
byId("files", HTMLElement).addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  file.selectedIndex = Number(target.value) + 1;
  applyFilters();
  file.focus();
  byId("cases", HTMLElement).scrollIntoView();
});
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
previous.addEventListener("click", () => showPage(first - PAGE_ROWS));
next.addEventListener("click", () => showPage(first + PAGE_ROWS));
rows.addEventListener("keydown", moveFocus);
rows.addEventListener("focusin", ({ target }) => {
  rows.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  if (target instanceof HTMLButtonElement) target.tabIndex = 0;
});
applyFilters();
