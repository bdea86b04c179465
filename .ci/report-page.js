// Uses the HTML report in headless Chromium, by mouse and by keyboard.
// Usage: node .ci/report-page.js PATH-TO-VECRUN. The browser is $CHROMIUM, or `chromium` on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

const MANY = 9_990;
const MARKUP = "</script><img src=x><!--";
const LONG = "the quick brown fox jumps over the lazy dog";

const program = resolve(process.argv[2]);
const folder = mkdtempSync(join(tmpdir(), "vecrun-page-"));

/** @type {(status: number, line: string) => string} */
function vecrun(status, line) {
  const run = spawnSync(program, line.split(" "), { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  assert.equal(run.status, status, `${line}: ${run.stdout}${run.stderr}`);
  return run.stdout;
}

/** @type {(name: string, text: string) => void} */
const write = (name, text) => writeFileSync(join(folder, name), text);
/** @type {(name: string, view?: string) => string} */
const address = (name, view = "") => pathToFileURL(join(folder, name)).href + view;

/**
 * Writes the pages. In page.html `right` passes all, `picky` has every other status in odd.json, and
 * `late` has run only that file.
 * @returns {void}
 */
function writeReports() {
  /** @type {(name: string, vectors: object[]) => void} */
  const writeVectors = (name, vectors) =>
    write(
      `suite/v1/${name}`,
      JSON.stringify({ name: "echo", vectors }).replaceAll('"BIG"', "18446744073709551617"),
    );
  /** @type {(id: string, n: unknown) => object} */
  const vector = (id, n) => ({ id, input: { n, big: "BIG" }, expected: { n } });
  mkdirSync(join(folder, "suite/v1"), { recursive: true });
  writeVectors(
    "many.json",
    Array.from({ length: MANY }, (_, n) => vector(`case-${n}`, n)),
  );
  writeVectors("odd.json", [
    vector("known-1", "known-1"),
    vector(MARKUP, "markup"),
    ...["fine", "skipped", "absent", "errs", "known-2", "both"].map((id) => vector(id, id)),
    vector("long", LONG),
    { id: "tall", input: { n: "tall", rows: Array(300).fill(0) }, expected: { n: "tall" } },
  ]);
  write("runner.toml", 'paths = ["suite"]\n');

  /** @type {{ id: string, input: { n: string | number } }[]} */
  const requests = vecrun(0, "requests")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  /** @type {(name: string, replies: Record<string, object>) => void} */
  const writeAnswers = (name, replies) =>
    write(
      name,
      requests
        .map(({ id, input: { n } }) => JSON.stringify({ id, ...(replies[n] ?? { output: { n } }) }))
        .join("\n"),
    );
  /** @type {(n: unknown) => object} */
  const wrong = (n) => ({ output: { n } });
  writeAnswers("right", {});
  writeAnswers("late", { both: wrong(0) });
  writeAnswers("picky", {
    markup: wrong(MARKUP),
    [LONG]: wrong(LONG.replace("brown", "br\u043ewn")),
    both: wrong(0),
    "known-1": wrong(1),
    "known-2": wrong(2),
    absent: { output: { failure: "bad-host" } },
    errs: { error: "out of cheese" },
    skipped: { unsupported: "not yet" },
  });
  const entries = ["known-1", "known-2", "skipped"].map(
    (id) =>
      `[[known_failures]]\ncase = "${id}"\nreason = "a bug"\n${id === "skipped" ? 'expect = "skip"\n' : ""}`,
  );
  write("known.toml", entries.join(""));

  vecrun(0, "run --answers right --output right.json");
  vecrun(1, "run --answers picky --known-failures known.toml --output picky.json");
  vecrun(1, "run suite/v1/odd.json --answers late --output late.json");
  const late = JSON.parse(readFileSync(join(folder, "late.json"), "utf8"));
  Object.assign(late.cases[7], { notes: ["answered after a restart"], stderr: ["carry dropped"] });
  write("late.json", JSON.stringify(late));
  vecrun(1, "report right.json picky.json late.json --output page.html");
  vecrun(0, "run suite/v1/odd.json --answers right --shard 2/3 --output shard.html");
  const summary = { pass: 0, partial: 0, known_failure: 0, skip: 0, fail: 0, error: 0 };
  write("empty.json", JSON.stringify({ ...late, files: [], cases: [], summary }));
  vecrun(1, "report empty.json --output empty.html");
}

/**
 * Waits until the page says that it shows these rows.
 * @type {(page: Page, pattern: RegExp) => Promise<void>}
 */
const expectRange = (page, pattern) => page.locator("#range", { hasText: pattern }).waitFor();
/** @type {(page: Page) => Promise<string[]>} */
const ids = async (page) =>
  (await page.locator("#rows th").allTextContents()).map((name) => name.split("::")[1]);
/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
/** @type {(where: Locator, ...texts: string[]) => Promise<void>} */
async function expectTexts(where, ...texts) {
  const shown = await where.innerText();
  for (const text of texts) assert.ok(shown.includes(text), `no ${text} in ${shown}`);
}
/** @type {(id: string, implementation: string) => string} */
const caseAddress = (id, of) =>
  address("page.html", `#${new URLSearchParams({ case: `suite/v1/odd.json::${id}`, of })}`);

/** @type {Record<string, (page: Page) => Promise<void>>} */
const checks = {
  async "the worst comes first"(page) {
    await expectRange(page, /^1–200 of 10000/);
    const worst = ["errs", MARKUP, "absent", "both", "long", "known-1", "known-2", "skipped", "case-0"];
    assert.deepEqual((await ids(page)).slice(0, worst.length), worst);
    await expectTexts(page.locator("#rows tr").first(), "odd.json::errs", "error");
    await expectTexts(page.locator("#rows tr").last(), "not run");
    assert.doesNotMatch(await page.locator("#matrix").innerText(), /suite\/v1/);
    await expectTexts(page.locator("#implementations li").nth(1), "99%", "4 fail", "1 error", "1 skip");
    await expectTexts(page.locator("#causes li").first(), "5", "differs in /n");

    const firstFile = page.locator("#file-rows tr").first();
    await expectTexts(firstFile, "odd.json", "10/10", "2/9");
    const colours = await firstFile
      .locator(".rate")
      .evaluateAll((cells) => cells.map((cell) => cell.computedStyleMap().get("background-color") + ""));
    assert.equal(new Set(colours).size, 3);
    await page.getByRole("button", { name: "File", exact: true }).click();
    await expectTexts(firstFile, "many.json");
    await page.locator("#files thead").getByRole("button", { name: "picky" }).click();
    await expectTexts(firstFile, "odd.json");
  },

  async "the keyboard opens a case and copies its command"(page) {
    await page.locator("#last").focus();
    await press(page, "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowUp", "Enter");
    const dialog = page.getByRole("dialog");
    await expectTexts(dialog, "fail picky", "/n", `"${MARKUP}"`, '"big": 18446744073709551617');
    assert.equal(await page.locator("img").count(), 0);
    await press(page, "Tab", "Enter");
    await dialog.getByText("Copied").waitFor();
    const copied = await page.evaluate("navigator.clipboard.readText()");
    assert.match(String(copied), /^vecrun run 'suite\/v1\/odd.json::<.* --answers picky/);
    await press(page, "Escape");
    assert.equal(await page.locator(":focus").innerText(), "fail");
  },

  async "a case explains itself"(page) {
    const dialog = page.getByRole("dialog");
    await page.goto(caseAddress("long", "picky"));
    assert.deepEqual(await dialog.locator("mark").allTextContents(), ["o", "\\u043e"]);
    await page.goto(caseAddress("absent", "picky"));
    await expectTexts(dialog, "Answer\n{", "(absent)");
    await page.goto(caseAddress("errs", "picky"));
    await expectTexts(dialog, "error picky", "out of cheese");
    await page.goto(caseAddress("both", "late"));
    await expectTexts(dialog, "carry dropped", "after a restart");
    await page.goto(caseAddress("known-1", "picky"));
    await expectTexts(dialog, "a bug", "vecrun run");
  },

  async "filters combine and clear"(page) {
    const search = page.getByLabel("Filter by text");
    await search.fill("MANY case-998");
    await expectRange(page, /^1–11 of 11,/);
    await page.getByRole("checkbox", { name: "fail", exact: true }).check();
    await expectRange(page, /^No case matches/);
    for (const [text, id] of Object.entries({ "bad-host": "absent", restart: "both", carry: "both" })) {
      await search.fill(text);
      assert.deepEqual(await ids(page), [id]);
    }
    await search.fill("");
    await page.getByLabel("Filter by implementation").selectOption("late");
    assert.deepEqual(await ids(page), ["both"]);
    assert.deepEqual(await page.locator("#columns th").allTextContents(), ["Case", "late"]);
    await page.getByRole("button", { name: "Clear filters" }).click();
    await expectRange(page, / of 10000,/);
    await page.getByLabel("implementations differ").check();
    assert.deepEqual(await ids(page), ["errs", MARKUP, "absent", "both", "long", "known-1", "known-2"]);
    await page.getByRole("button", { name: "many.json", exact: true }).click();
    await expectRange(page, / of 9990,/);
    await page.getByRole("button", { name: "differs in /n", exact: true }).click();
    assert.deepEqual(await ids(page), [MARKUP, "absent", "both", "long"]);
  },

  async "the address holds the view"(page) {
    await page.getByLabel("Filter by text").pressSequentially("odd");
    await page.getByRole("checkbox", { name: "error", exact: true }).check();
    await page.locator("#rows").getByRole("button", { name: "error" }).click();
    await page.reload();
    await expectTexts(page.getByRole("dialog"), "out of cheese");
    await expectRange(page, /^1–1 of 1,/);
    await page.goBack();
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    assert.ok(await page.getByRole("checkbox", { name: "error", exact: true }).isChecked());
    await page.goBack();
    await expectRange(page, /^1–10 of 10,/);
    await page.goBack();
    await expectRange(page, / of 10000,/);
    assert.equal(await page.getByLabel("Filter by text").inputValue(), "");
    await page.goto(address("page.html", "#page=x&sort=9&case=gone&of=nobody"));
    await expectRange(page, /^1–200 of 10000/);
  },

  async "any page is one step away"(page) {
    await page.getByRole("button", { name: "Last" }).click();
    await page.reload();
    await expectRange(page, /^9801–10000 of/);
    await page.getByLabel("Page", { exact: true }).fill("25");
    await press(page, "Enter");
    await page.getByRole("button", { name: "Next" }).click();
    await expectRange(page, /^5001–5200 of/);
  },

  async "printing gives all that the label says"(page) {
    await page.getByLabel("Filter by text").fill("case-1 9");
    await expectRange(page, /^1–200 of 291,/);
    await page.emulateMedia({ media: "print" });
    await page.evaluate("dispatchEvent(new Event('beforeprint'))");
    await expectRange(page, /^1–291 of 291,/);
    const frame = page.locator(".tall");
    assert.ok(
      await frame.evaluate((it) => it.clientHeight > 291 * 20 && it.scrollHeight <= it.clientHeight + 1),
    );
    await page.evaluate("dispatchEvent(new Event('afterprint'))");
    await expectRange(page, /^1–200 of 291,/);
  },

  async "all fits a phone"(page) {
    await page.setViewportSize({ width: 390, height: 800 });
    const tooWide = await page
      .locator("html, .frame, #implementations")
      .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
    assert.equal(tooWide, 0);
    await page.goto(caseAddress("tall", "picky"));
    const dialog = page.getByRole("dialog");
    await dialog.evaluate((it) => it.scrollTo(0, 3000));
    const close = await dialog.getByRole("button", { name: "Close" }).boundingBox();
    assert.ok(close && close.y >= 0 && close.x + close.width <= 390);
    await dialog.getByText("Input", { exact: true }).click();
    assert.ok(await dialog.evaluate((it) => it.scrollHeight <= it.clientHeight));
  },

  async "a shard and an empty run say what they are"(page) {
    await page.goto(address("shard.html"));
    await expectTexts(page.locator("header"), "ok", "3 cases in 1 file", "shard 2/3");
    await page.goto(address("empty.html"));
    await expectTexts(page.locator("header"), "FAILED: nothing was checked");
    await expectRange(page, /^No case was run/);
  },
};

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  writeReports();
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  for (const [name, check] of Object.entries(checks)) {
    const page = await context.newPage();
    /** @type {string[]} */
    const incidents = [];
    page.on("pageerror", (error) => incidents.push(error.message));
    page.on("console", (message) => incidents.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || incidents.push(request.url()));
    await page.goto(address("page.html"));
    await check(page);
    assert.deepEqual(incidents, []);
    await page.close();
    console.log(`ok: ${name}`);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
