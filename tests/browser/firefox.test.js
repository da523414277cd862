// The main flows in Firefox.

import { test } from "node:test";

import { loadPuppeteer } from "../../www/test-tools.js";
import { FIREFOX } from "./support/browsers.js";
import { mainFlows } from "./support/main-flows.js";

const skip = !FIREFOX && "Firefox is not on the PATH, nor named in PATHFOLD_FIREFOX";

test("the main flows work in Firefox", { skip, timeout: 480_000 }, async (t) => {
  const puppeteer = await loadPuppeteer();
  const defaultViewport = { width: 1440, height: 860 };
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: FIREFOX,
    defaultViewport,
    timeout: 90_000,
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await mainFlows(t, {
    goto: (url) => page.goto(url),
    evaluate: (expression) => page.evaluate(expression),
    clickAt: (x, y) => page.mouse.click(x, y),
    press: async (keys) => {
      for (const key of keys) await page.keyboard.down(key);
      for (const key of keys) await page.keyboard.up(key);
    },
  });
});
