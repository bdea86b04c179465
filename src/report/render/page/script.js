// The HTML report's behaviour. The part of the address after `#` holds the view: every control changes the
// address, and the page is drawn from that. Text from the run enters the page only as text nodes.
/* global document, window, history, location, Option, HTMLElement, HTMLButtonElement,
   HTMLDialogElement, HTMLFormElement, HTMLInputElement, HTMLScriptElement, HTMLSelectElement,
   HTMLTableSectionElement */

/**
 * `Cell`, `Vector` and `Record` of html.rs.
 * @typedef {[text: string, differs: boolean][] | null} Side
 * @typedef {[place: string, expected: Side, actual: Side]} Difference
 * @typedef {object} Cell
 * @property {string} status
 * @property {boolean} [right]
 * @property {string} [cause]
 * @property {Difference[]} [differences]
 * @property {Record<string, string | undefined>} [texts]
 * @property {boolean} [lacks_expected]
 * @typedef {object} Vector
 * @property {string} name
 * @property {number} file
 * @property {string | null} operation
 * @property {string | null} description
 * @property {string | null} location
 * @typedef {{ row: number, column: number, vector?: Vector, input?: string, cell: Cell }} Result
 * @typedef {Vector & { input?: string, cells: (Cell | undefined)[] }} Case
 */

const PAGE_ROWS = 200;
const MOST_PRINTED_ROWS = 5000;
const LISTED_CAUSES = 6;
const MOST_CAUSES = 200;
const WORST_FIRST = ["error", "fail", "known_failure", "partial", "skip", "pass"];
const FILTERS = ["text", "file", "implementation", "cause", "status", "differ"];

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

/** @type {(className: string, label: string, action: () => void) => HTMLButtonElement} */
function button(className, label, action) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

const filters = byId("filters", HTMLFormElement);
const rows = byId("rows", HTMLTableSectionElement);
const fileRows = byId("file-rows", HTMLTableSectionElement);
const pageNumber = byId("page", HTMLInputElement);
const detail = byId("detail", HTMLDialogElement);

const implementationButtons = Array.from(byId("implementations", HTMLElement).querySelectorAll("button"));
const implementations = implementationButtons.map((found) => found.textContent ?? "");
const sortButtons = Array.from(document.querySelectorAll(".sort"));
const files = Array.from(fileRows.rows, (row) => ({ row, label: row.querySelector("button")?.value ?? "" }));
const folder = document.body.dataset.folder ?? "";
/** @type {(name: string) => string} */
const short = (name) => (name.startsWith(folder) ? name.slice(folder.length) : name);

/** @type {Case[]} */
const cases = [];
/** @type {Result[]} */
const results = JSON.parse(byId("data", HTMLScriptElement).text);
for (const { row, column, vector, input, cell } of results) {
  if (vector) cases[row] = { ...vector, cells: [] };
  cases[row].input ??= input;
  cases[row].cells[column] = cell;
}

// The view

let view = new URLSearchParams();
/** @type {Case[]} */
let matching = [];
/** @type {number[]} */
let columns = [];
let page = 1;
/** @type {Map<string, string>} */
const drawn = new Map();

/**
 * Goes to the view with these changes. An empty value removes a setting.
 * @param {Record<string, string | string[]>} changes
 * @param {"pushState" | "replaceState"} how
 * @returns {void}
 */
function go(changes, how = "pushState") {
  const next = new URLSearchParams(view);
  for (const [key, values] of Object.entries(changes)) {
    next.delete(key);
    for (const value of [values].flat()) if (value) next.append(key, value);
  }
  next.sort();
  if (String(next) !== String(view)) history[how](null, "", `#${next}`);
  draw();
}

/** @type {(chosen: Record<string, string | string[]>) => Record<string, string | string[]>} */
const only = (chosen) => ({ ...Object.fromEntries(FILTERS.map((key) => [key, ""])), page: "", ...chosen });

/** @type {(chosen: Record<string, string>) => void} */
function goToCases(chosen) {
  go(only(chosen));
  byId("cases", HTMLElement).focus();
  byId("cases", HTMLElement).scrollIntoView();
}

/**
 * Draws only the parts whose settings have changed, so that the others keep their focus and scrolling.
 * @returns {void}
 */
function draw() {
  view = new URLSearchParams(location.hash.slice(1));
  /** @type {[keys: string[], part: () => void][]} */
  const parts = [
    [["sort"], sortFiles],
    [FILTERS, applyFilters],
    [[...FILTERS, "page"], showPage],
    [["case", "of"], showDetail],
  ];
  for (const [keys, part] of parts) {
    const settings = JSON.stringify(keys.map((key) => view.getAll(key)));
    if (drawn.get(part.name) !== settings) part();
    drawn.set(part.name, settings);
  }
}

// Files and causes

/**
 * By the pass rate of one implementation (`sort` is its column), by name (0), or else worst first.
 * @returns {void}
 */
function sortFiles() {
  const column = Number(view.get("sort") ?? NaN);
  const ranked = files.map(({ row }) => {
    const cells = Array.from(row.cells).filter((_, at) => at > 0 && (at === column || !(column > 0)));
    const [passed, checked, failed] = ["passed", "checked", "failed"].map((count) =>
      cells.reduce((sum, cell) => sum + Number(cell.dataset[count]), 0),
    );
    return { row, failed, rate: checked ? passed / checked : 2 };
  });
  if (column > 0) ranked.sort((a, b) => a.rate - b.rate || b.failed - a.failed);
  else if (column !== 0) ranked.sort((a, b) => b.failed - a.failed || a.rate - b.rate);
  for (const { row } of ranked) fileRows.append(row);
  sortButtons.forEach(({ parentElement }, at) => {
    if (parentElement) parentElement.ariaSort = at === column ? "ascending" : null;
  });
  setTabStop(fileRows, fileRows.querySelector("button"));
}

/** @returns {void} */
function listCauses() {
  /** @type {Map<string, { count: number, example: Result }>} */
  const groups = new Map();
  for (const result of results) {
    if (result.cell.cause === undefined) continue;
    const group = groups.get(result.cell.cause) ?? { count: 0, example: result };
    group.count += 1;
    groups.set(result.cell.cause, group);
  }
  const largest = [...groups].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_CAUSES);
  const choice = byId("cause", HTMLSelectElement);
  for (const [cause, { count }] of largest) choice.add(new Option(`${cause} (${count})`, cause));
  const items = largest.slice(0, LISTED_CAUSES).map(([cause, { count, example }]) => {
    const { name } = cases[example.row];
    const open = () => go({ case: name, of: implementations[example.column] });
    const filter = button("link", cause, () => goToCases({ cause }));
    const size = element("span", "status fail", String(count));
    return element("li", "", size, filter, button("link quiet", "example", open));
  });
  const others = groups.size - items.length;
  if (others > 0) items.push(element("li", "quiet", `and ${others} smaller groups, in the filter below`));
  byId("causes", HTMLElement).append(...items);
  byId("grouped", HTMLElement).hidden = choice.hidden = groups.size === 0;
}

// The matrix

/** @type {(side: Side) => string} */
const textOf = (side) => side?.map(([text]) => text).join("") ?? "";

/** @type {(cell: Cell) => (string | undefined)[]} */
const wordsOf = ({ texts, differences = [] }) => [
  ...Object.entries(texts ?? {}).map(([title, text]) => (title === "rerun" ? "" : text)),
  ...differences.flatMap(([place, expected, actual]) => [place, textOf(expected), textOf(actual)]),
];

/**
 * Whether two implementations answered a case differently. One that gave no answer has no say.
 * @param {Case} row
 * @returns {boolean}
 */
function disagree(row) {
  const answers = row.cells.flatMap((cell) => {
    if (cell?.right === undefined) return [];
    return (
      cell.right || JSON.stringify((cell.differences ?? []).map(([at, , actual]) => [at, textOf(actual)]))
    );
  });
  return new Set(answers).size > 1;
}

/** @returns {void} */
function applyFilters() {
  for (const control of filters.querySelectorAll("input, select")) {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const values = view.getAll(control.name);
    if (control.type === "checkbox" && "checked" in control) control.checked = values.includes(control.value);
    else if (control.value !== (values[0] ?? "")) control.value = values[0] ?? "";
  }
  byId("clear", HTMLElement).ariaDisabled = String(!FILTERS.some((key) => view.has(key)));

  const words = (view.get("text") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const [file, implementation, cause, differ] = ["file", "implementation", "cause", "differ"].map((key) =>
    view.get(key),
  );
  const statuses = view.getAll("status");
  const all = [...implementations.keys()];
  const chosen = all.filter((column) => !implementation || implementations[column] === implementation);
  columns = differ ? all : chosen;

  /** @type {Case[][]} */
  const byWorstStatus = WORST_FIRST.map(() => []);
  for (const row of cases) {
    if ((file && files[row.file].label !== file) || (differ && !disagree(row))) continue;
    const cells = chosen.flatMap((column) => row.cells[column] ?? []);
    /** @type {(cell: Cell) => boolean} */
    const fits = (cell) =>
      (!statuses.length || statuses.includes(cell.status)) && (!cause || cell.cause === cause);
    if (!cells.some(fits)) continue;
    if (words.length) {
      const text = [row.name, row.operation, row.description, ...cells.flatMap(wordsOf)]
        .join("\n")
        .toLowerCase();
      if (!words.every((word) => text.includes(word))) continue;
    }
    byWorstStatus[Math.min(...cells.map((cell) => WORST_FIRST.indexOf(cell.status)))].push(row);
  }
  matching = byWorstStatus.flat();
}

/** @type {() => number} */
const lastPage = () => Math.max(1, Math.ceil(matching.length / PAGE_ROWS));
/** @type {(wanted: number) => number} */
const nearestPage = (wanted) => Math.min(Math.max(Math.trunc(wanted) || 1, 1), lastPage());

/** @returns {void} */
function showPage() {
  page = nearestPage(Number(view.get("page")));
  showRows((page - 1) * PAGE_ROWS, PAGE_ROWS);
  pageNumber.value = String(page);
  pageNumber.max = String(lastPage());
  byId("pager", HTMLElement).hidden = lastPage() === 1;
  // A button that is really disabled would drop the keyboard's focus.
  for (const id of ["first", "previous"]) byId(id, HTMLElement).ariaDisabled = String(page === 1);
  for (const id of ["next", "last"]) byId(id, HTMLElement).ariaDisabled = String(page === lastPage());
}

/** @type {(first: number, count: number) => void} */
function showRows(first, count) {
  const shown = matching.slice(first, first + count);
  const titles = ["Case", ...columns.map((column) => implementations[column])];
  byId("columns", HTMLElement).replaceChildren(
    ...titles.map((title) => Object.assign(element("th", "", title), { scope: "col" })),
  );
  rows.replaceChildren(...shown.map(matrixRow));
  setTabStop(rows, rows.querySelector("button"));
  rows.closest(".frame")?.scrollTo(0, 0);
  const none = cases.length ? "No case matches" : "No case was run";
  byId("range", HTMLElement).textContent = shown.length
    ? `${first + 1}–${first + shown.length} of ${matching.length}, failures first`
    : none;
}

/**
 * @param {Case} row
 * @returns {HTMLTableRowElement}
 */
function matrixRow(row) {
  const [name, label] = [row.name, `${files[row.file].label}::`].map(short);
  const split = name.startsWith(label) ? label.length : 0;
  const heading = element("th", "", element("span", "quiet", name.slice(0, split)), name.slice(split));
  heading.scope = "row";
  const cells = columns.map((column) => {
    const cell = row.cells[column];
    if (!cell) return element("td", "quiet", "not run");
    const open = button(`status ${cell.status}`, cell.status, () =>
      go({ case: row.name, of: implementations[column] }),
    );
    open.tabIndex = -1;
    return element("td", "", open);
  });
  return element("tr", "", heading, ...cells);
}

// One case

/** @returns {void} */
function showDetail() {
  const [name, implementation] = [view.get("case"), view.get("of") ?? ""];
  const row = name === null ? undefined : cases.find((other) => other.name === name);
  const cell = row?.cells[implementations.indexOf(implementation)];
  if (!row || !cell) return detail.close();

  /** @type {(title: string, content: Node[]) => Node[]} */
  const part = (title, content) => (content.length ? [element("h3", "", title), ...content] : []);
  /** @type {(content: string | undefined, className?: string) => Node[]} */
  const block = (content, className = "") => (content ? [element("pre", className, content)] : []);
  /** @type {(title: string, json: string | undefined, open: boolean) => Node[]} */
  const foldable = (title, json, open) => {
    if (json === undefined) return [];
    return [
      Object.assign(element("details", "", element("summary", "", title), ...block(indented(json))), {
        open,
      }),
    ];
  };
  const texts = cell.texts ?? {};

  byId("detail-title", HTMLElement).textContent = short(row.name);
  byId("detail-body", HTMLElement).replaceChildren(
    element("p", "", element("span", `status ${cell.status}`, cell.status), ` ${implementation}`),
    element("p", "quiet", [row.operation, row.location].filter(Boolean).join(" · ")),
    element("p", "", row.description ?? ""),
    ...part("Reason", [...block(texts.reason), ...block(texts.quote, "quote")]),
    ...part("Differences", [...(cell.differences ?? []).flatMap(describe), ...block(texts.more)]),
    ...part("Unchecked", block(texts.unchecked)),
    ...part("Notes", block(texts.notes)),
    ...part("Standard error", block(texts.stderr)),
    ...part("Rerun", texts.rerun ? [copyable(texts.rerun)] : []),
    ...foldable("Answer", texts.answer, cell.lacks_expected ?? false),
    ...foldable("Input", row.input, true),
  );
  if (!detail.open) detail.showModal();
  detail.scrollTo(0, 0);
}

/**
 * @param {string} command
 * @returns {HTMLElement}
 */
function copyable(command) {
  const shown = element("pre", "", command);
  const copy = button("", "Copy", async () => {
    // A page served over plain HTTP has no clipboard, and there the selection can be copied as any other.
    window.getSelection()?.selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected";
    }
  });
  return element("div", "command", shown, copy);
}

/**
 * @param {Difference} difference
 * @returns {Node[]}
 */
function describe([place, expected, actual]) {
  /** @type {(text: string) => string} */
  const withLineBreaks = (text) => text.replace(/\\./g, (escape) => (escape === "\\n" ? "\\n\n" : escape));
  /** @type {(side: Side) => HTMLElement} */
  const value = (side) => {
    if (side === null) return element("pre", "quiet", "(absent)");
    if (side.length === 1) return element("pre", "", withLineBreaks(indented(textOf(side))));
    const pieces = side.map(([text, differs]) =>
      element(differs ? "mark" : "span", "", withLineBreaks(text)),
    );
    return element("pre", "", ...pieces);
  };
  /** @type {(title: string, side: Side) => Node[]} */
  const entry = (title, side) => [element("dt", "", title), element("dd", title, value(side))];
  return [
    element("code", "", place),
    element("dl", "sides", ...entry("expected", expected), ...entry("actual", actual)),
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

// Controls

/** @type {Record<string, [down: number, right: number] | undefined>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(table: HTMLElement, stop: EventTarget | null) => void} */
function setTabStop(table, stop) {
  if (!(stop instanceof HTMLButtonElement)) return;
  table.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  stop.tabIndex = 0;
}

/**
 * A table is one stop for the Tab key; the arrow keys move within it, past cells with no result.
 * @param {HTMLTableSectionElement} table
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function moveFocus(table, event) {
  const step = STEPS[event.key];
  const origin = document.activeElement;
  let column = (origin?.closest("td") ?? origin?.closest("th"))?.cellIndex;
  let line = origin?.closest("tr")?.sectionRowIndex;
  if (!step || event.altKey || column === undefined || line === undefined) return;
  event.preventDefault();
  for (;;) {
    /** @type {HTMLTableCellElement | undefined} */
    const cell = table.rows[(line += step[0])]?.cells[(column += step[1])];
    const target = cell?.querySelector("button");
    if (!cell || target) return target?.focus();
  }
}

for (const table of [rows, fileRows]) {
  table.addEventListener("keydown", (event) => moveFocus(table, event));
  table.addEventListener("focusin", ({ target }) => setTabStop(table, target));
}
for (const { label } of files) byId("file", HTMLSelectElement).add(new Option(short(label), label));
implementations.forEach((implementation, column) => {
  byId("implementation", HTMLSelectElement).add(new Option(implementation, implementation));
  implementationButtons[column].addEventListener("click", () => goToCases({ implementation }));
});
sortButtons.forEach((sort, column) =>
  sort.addEventListener("click", () =>
    go({ sort: view.get("sort") === String(column) ? "" : String(column) }),
  ),
);
fileRows.addEventListener("click", ({ target }) => {
  const pressed = target instanceof HTMLElement ? target.closest("button") : null;
  const file = pressed?.closest("tr")?.querySelector("button")?.value;
  const implementation = implementations[(pressed?.closest("td")?.cellIndex ?? 0) - 1] ?? "";
  if (file !== undefined) goToCases({ file, implementation });
});

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", ({ target }) => {
  const form = new FormData(filters);
  const chosen = Object.fromEntries(FILTERS.map((key) => [key, form.getAll(key).map(String)]));
  // Back undoes a search, not each of its letters.
  const isTyping = target === byId("text", HTMLElement) && view.has("text");
  go(only(chosen), isTyping ? "replaceState" : "pushState");
});
byId("clear", HTMLElement).addEventListener("click", () => go(only({})));

/** @type {(wanted: number) => void} */
function goToPage(wanted) {
  go({ page: nearestPage(wanted) > 1 ? String(nearestPage(wanted)) : "" });
  pageNumber.value = String(page);
}
byId("first", HTMLElement).addEventListener("click", () => goToPage(1));
byId("previous", HTMLElement).addEventListener("click", () => goToPage(page - 1));
byId("next", HTMLElement).addEventListener("click", () => goToPage(page + 1));
byId("last", HTMLElement).addEventListener("click", () => goToPage(lastPage()));
pageNumber.addEventListener("change", () => goToPage(pageNumber.valueAsNumber));

detail.addEventListener("close", () => detail.open || go({ case: "", of: "" }));
window.addEventListener("popstate", draw);
window.addEventListener("beforeprint", () => showRows(0, MOST_PRINTED_ROWS));
window.addEventListener("afterprint", showPage);

listCauses();
draw();
if (FILTERS.some((key) => view.has(key)) || view.has("page")) byId("cases", HTMLElement).scrollIntoView();
