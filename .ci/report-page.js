// Uses the HTML report in headless Chromium, by mouse and by keyboard.
// Usage: node .ci/report-page.js PATH-TO-VECRUN. The browser is $CHROMIUM, or `chromium` on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const CASES = 10_000;
const MARKUP = "</script><img src=x><!--";

/**
 * Writes a report on two implementations, of which `picky` fails the case named with markup.
 * @param {string} vecrun
 * @param {string} folder
 * @returns {string} The page's address.
 */
function writeReport(vecrun, folder) {
  /** @type {(id: string, n: number) => object} */
  const vector = (id, n) => ({ id, input: { n, big: "BIG" }, expected: { n } });
  /** @type {(name: string, vectors: object[]) => void} */
  const writeVectors = (name, vectors) =>
    writeFileSync(
      join(folder, name),
      JSON.stringify({ name: "echo", vectors }).replaceAll('"BIG"', "18446744073709551617"),
    );
  writeVectors(
    "many.json",
    Array.from({ length: CASES - 1 }, (_, n) => vector(`case-${n}`, n)),
  );
  writeVectors("odd.json", [vector(MARKUP, -1)]);

  const lines = execFileSync(vecrun, ["requests", "."], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  /** @type {{ id: string, input: { n: number } }[]} */
  const requests = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  /** @type {(name: string, answer: (n: number) => unknown) => void} */
  const writeAnswers = (name, answer) =>
    writeFileSync(
      join(folder, name),
      requests.map(({ id, input }) => JSON.stringify({ id, output: { n: answer(input.n) } })).join("\n"),
    );
  writeAnswers("right", (n) => n);
  writeAnswers("picky", (n) => (n < 0 ? MARKUP : n));

  const run = spawnSync(vecrun, "run . --answers right --answers picky --output page.html".split(" "), {
    cwd: folder,
  });
  assert.equal(run.status, 1, String(run.stderr));
  return pathToFileURL(join(folder, "page.html")).href;
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} address
 * @returns {Promise<void>}
 */
async function usePage(page, address) {
  /** @type {string[]} */
  const incidents = [];
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => incidents.push(message.text()));
  page.on("request", (request) => request.url() === address || incidents.push(request.url()));
  /** @type {(pattern: RegExp) => Promise<void>} */
  const expectRange = async (pattern) => assert.match(await page.getByRole("status").innerText(), pattern);

  await page.goto(address);
  await expectRange(/^1–200 of 10000/);
  assert.equal(await page.locator("#rows th").first().innerText(), `odd.json::${MARKUP}`);

  await page.locator("#next").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "ArrowUp", "ArrowUp", "Enter"])
    await page.keyboard.press(key);
  const detail = await page.getByRole("dialog").innerText();
  for (const text of ["fail picky", "/n", `"${MARKUP}"`, '"big": 18446744073709551617', "--exact"]) {
    assert.ok(detail.includes(text), `no ${text} in ${detail}`);
  }
  assert.equal(await page.locator("img").count(), 0);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").innerText(), "fail");

  await page.locator("#next").click();
  await expectRange(/^201–400 of/);
  await page.getByLabel("Filter by text").fill("MANY case-999");
  await expectRange(/^1–10 of 10,/);
  await page.getByRole("checkbox", { name: "fail", exact: true }).check();
  await expectRange(/^No case matches/);
  await page.getByLabel("Filter by text").fill("");
  await expectRange(/^1–1 of 1,/);
  await page.getByRole("checkbox", { name: "fail", exact: true }).uncheck();
  await page.getByRole("button", { name: "many.json" }).click();
  await expectRange(/ of 9999,/);
  await page.getByLabel("Filter by file").selectOption("");
  await page.getByLabel("implementations differ").check();
  await expectRange(/^1–1 of 1,/);
  assert.deepEqual(incidents, []);
}

const folder = mkdtempSync(join(tmpdir(), "vecrun-page-"));
const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  await usePage(await browser.newPage(), writeReport(resolve(process.argv[2]), folder));
  console.log("the HTML report: ok");
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
