// The files that the page saves.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const PROGRAM = `#include <stdio.h>
int f(int x) {
    if (x < 5)
        puts("<b>&lt;\\\\");
    return 10 / x;
}`;

/**
 * @param {import("./support/playground.js").Playground} user
 * @param {string} button
 * @param {string} name what the file must be called
 */
async function save(user, button, name) {
  const [download] = await Promise.all([user.page.waitForEvent("download"), user.click(button)]);
  assert.equal(download.suggestedFilename(), name);
  return readFile(await download.path());
}

/**
 * The texts and the size of an SVG file, as an XML parser sees them.
 * @param {import("./support/playground.js").Playground} user
 * @param {Buffer} file
 */
function readSvg(user, file) {
  return user.page.evaluate((text) => {
    const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    if (svg.querySelector("parsererror")) throw new Error("not XML");
    const texts = [...svg.querySelectorAll("text")].map((element) => element.textContent);
    return { texts, width: Number(svg.getAttribute("width")) };
  }, String(file));
}

scenario("the tree and the graph are saved as SVG, PNG and DOT", async (visit) => {
  const user = await visit();
  await user.open(linkTo({ "src/ratio.c": PROGRAM }, {}, { step: { entry: 0, decisions: [], steps: 0 } }));
  await user.picture("graph");
  await user.click("Share");

  const tree = await readSvg(user, await save(user, "Tree as SVG", "ratio-tree.svg"));
  assert(
    ["x < 5", "x >= 5", "division by zero"].every((text) => tree.texts.includes(text)),
    String(tree.texts),
  );
  assert.deepEqual((await readSvg(user, await save(user, "Tree so far as SVG", "ratio-tree.svg"))).texts, [
    "f",
  ]);
  const graph = await readSvg(user, await save(user, "Control flow as SVG", "ratio-f-graph.svg"));
  assert(
    graph.texts.some((text) => text?.startsWith('puts("<b>&lt;\\\\")')),
    String(graph.texts),
  );

  for (const [what, name, { width }] of /** @type {const} */ ([
    ["Tree", "ratio-tree.png", tree],
    ["Control flow", "ratio-f-graph.png", graph],
  ])) {
    const png = await save(user, `${what} as PNG`, name);
    assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 3 * width]);
  }

  assert.match(String(await save(user, "Tree as DOT", "ratio-tree.dot")), /-> n\d+ \[label="x >= 5"\]/);
  const dot = String(await save(user, "Control flow as DOT", "ratio-f-graph.dot"));
  assert(dot.includes(String.raw`puts(\"<b>&amp;lt;\\\\\")`), dot);
});

scenario("the paths, the report and a reproducer are saved", async (visit) => {
  const user = await visit();
  await user.open(linkTo(PROGRAM));
  await user.click("Share");

  const csv = String(await save(user, "Paths as CSV", "main-paths.csv")).split("\r\n");
  assert.equal(csv[1], '1,"division by zero on line 5","x < 5 && x == 0","x = 0"');
  assert.equal(csv.length, 5);
  assert.match(
    String(await save(user, "Paths as Markdown", "main-paths.md")),
    /\| 3 \|.*\| `x >= 5` \| `x = \d+` \|/,
  );
  assert.match(
    String(await save(user, "Paths as LaTeX", "main-paths.tex")),
    /\\texttt\{x \\textgreater\{\}= 5\}/,
  );

  const sarif = JSON.parse(String(await save(user, "Report as SARIF", "main-report.sarif")));
  assert.equal(sarif.runs[0].results[0].ruleId, "division-by-zero");

  await user.press("Escape");
  await user.click(/^Division by zero/);
  assert.match(
    String(await save(user, "Save a reproducer", "main-reproducer.c")),
    /return 10 \/ x;[^]*int main\(/,
  );
});
