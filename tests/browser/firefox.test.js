// The main flow in Firefox: the fold, a fault that needs Z3, a link, a lesson, and all of it offline.

import assert from "node:assert/strict";
import { test } from "node:test";

import { serve } from "../../www/server.js";
import { loadPuppeteer } from "../../www/test-tools.js";
import { FIREFOX } from "./support/browsers.js";
import { HASH } from "./support/programs.js";

const skip = !FIREFOX && "Firefox is not on the PATH, nor named in PATHFOLD_FIREFOX";

test("the main flow works in Firefox", { skip, timeout: 240_000 }, async (t) => {
  const server = await serve({ prefix: "/course/pathfold/" });
  t.after(server.close);
  const puppeteer = await loadPuppeteer();
  const defaultViewport = { width: 1440, height: 860 };
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: FIREFOX,
    defaultViewport,
    timeout: 90_000,
  });
  t.after(() => browser.close());
  /** @type {string[]} */
  const complaints = [];
  /** @param {string} url */
  const open = async (url) => {
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => complaints.push(String(error)));
    await page.goto(url);
    return page;
  };

  const page = await open(server.url);
  await page.waitForSelector("body[data-verdict=safe][data-paths='1'][data-merged='3']");
  await page.click("[aria-label='To the start']");
  await page.keyboard.press("m");
  await page.waitForSelector(".tree canvas[data-links='1']:not([data-ghosts='0'])");
  await page.keyboard.press("End");
  await page.waitForSelector(".tree canvas[data-links='3'][data-ghosts='0']:not([data-moving])");
  await page.waitForSelector(".graph canvas[data-items]:not([data-items='0'])");

  await page.click(".editor >>> .cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.evaluate((text) => document.execCommand("insertText", false, text), HASH);
  await page.waitForSelector("body[data-verdict=faulty][data-merged='1']");
  assert.match(await page.$eval(".witness", (witness) => witness.textContent ?? ""), /key = \d+/);

  await page.click("[title=Share]");
  const field = await page.waitForSelector("input[aria-label=Link]");
  const link = (await field?.evaluate((input) => input.value)) ?? "";
  await page.waitForSelector("html[data-offline]");
  await page.close();
  server.close();

  const again = await open(link);
  await again.waitForSelector("body[data-verdict=faulty][data-merged='1'][data-findings='1']");
  await again.click("[title=Lessons]");
  await again.locator(".lessons button").click();
  await again.waitForSelector("body[data-paths='4'] .lesson");
  assert.deepEqual(complaints, []);
});
