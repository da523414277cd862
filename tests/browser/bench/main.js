// The page's table of docs/benchmarks.md. `cargo xtask bench --parts page` builds what it needs and runs it.

import { serve } from "../../../www/server.js";
import { launchChromium } from "../support/browsers.js";
import { Playground } from "../support/playground.js";
import { againstNative } from "./engine.js";
import { download, editToTree, folding, longestTask } from "./page.js";

const MEASUREMENTS = [
  download,
  editToTree,
  folding,
  longestTask,
  againstNative("sieve.c", 1_000_000, "values"),
  againstNative("calls.c", 18, "none"),
  againstNative("sort.c", 7, "values"),
];

const [server, browser] = await Promise.all([serve({}), launchChromium()]);
try {
  console.log(`\n### The page, in Chromium ${browser.version().split(".")[0]} without a GPU\n`);
  console.log("| Work | Target | Measured | Holds |\n|---|---|---|---|");
  for (const measure of MEASUREMENTS) {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 860 },
      serviceWorkers: "block",
    });
    context.setDefaultTimeout(120_000);
    const { work, target, measured, holds } = await measure(
      new Playground(await context.newPage(), server.url),
    );
    console.log(`| ${work} | ${target} | ${measured} | ${holds ? "yes" : "**no**"} |`);
    await context.close();
  }
} finally {
  server.close();
  await browser.close();
}
