// One server and one browser for a file of tests, and a fresh browser context for each test.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { serve } from "../../../www/server.js";
import { launchChromium } from "./browsers.js";
import { Playground } from "./playground.js";

/** @typedef {import("../../../www/playwright.js").BrowserContextOptions} ContextOptions */

const SAVE_DATA =
  "Object.defineProperty(navigator, 'connection', { value: { saveData: true }, configurable: true })";

/** @type {Awaited<ReturnType<typeof serve>>} */
let server;
/** @type {import("../../../www/playwright.js").Browser} */
let browser;

before(async () => {
  [server, browser] = await Promise.all([serve({ prefix: "/course/pathfold/" }), launchChromium()]);
});

after(async () => {
  server?.close();
  await browser?.close();
});

/**
 * A test that is given `visit`, which makes a new user with a browser of their own. It also fails if any
 * page throws, breaks its content security policy, or asks another host for anything.
 * @param {string} name
 * @param {(visit: (options?: ContextOptions) => Promise<Playground>) => Promise<void>} body
 */
export function scenario(name, body) {
  test(name, { timeout: 120_000 }, async (t) => {
    /** @type {string[]} */
    const complaints = [];
    await body(async (options = {}) => {
      const context = await browser.newContext({
        viewport: { width: 1440, height: 860 },
        permissions: ["clipboard-read", "clipboard-write"],
        // A service worker would answer requests before a test could.
        serviceWorkers: "block",
        ...options,
      });
      t.after(() => context.close());
      // Otherwise each page stores Z3 for offline use, which only the tests with a service worker are about.
      if (options.serviceWorkers !== "allow") await context.addInitScript(SAVE_DATA);
      context.setDefaultTimeout(30_000);
      context.on("weberror", (error) => complaints.push(String(error.error().stack)));
      context.on(
        "console",
        (line) => /Content Security Policy|panicked/.test(line.text()) && complaints.push(line.text()),
      );
      context.on(
        "request",
        (request) => new URL(request.url()).hostname === "127.0.0.1" || complaints.push(request.url()),
      );
      return new Playground(await context.newPage(), server.url);
    });
    assert.deepEqual(complaints, []);
  });
}
