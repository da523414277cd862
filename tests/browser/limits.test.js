// The browser's stack is far smaller than a process's. What is within the limits must fit in it, and what is
// past them must get an answer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { linkTo } from "./support/playground.js";
import { COUNTING } from "./support/programs.js";
import { scenario } from "./support/site.js";

/** @type {[string, string, string, number][]} what opens, the middle, what closes, and how often */
const REPEATED = [
  ["(x & ", "x", ")", 250],
  ["f(", "x", ")", 250],
  ["F(", "x", ")", 250],
  ["(int)", "x", "", 250],
  ["({ ", "x", "; })", 120],
  ["if (x) {", "x;", "}", 250],
  ["x ^ ", "x", "", 990],
  ["x && ", "x", "", 990],
  ["x = ", "x", "", 990],
  ["x ? 1 : ", "x", "", 990],
  ["if (x) x++; else ", "x", "", 990],
];

/** @param {number} scale */
function program(scale) {
  const statements = REPEATED.map(
    ([open, middle, close, count]) => `${open.repeat(count * scale)}${middle}${close.repeat(count * scale)};`,
  );
  return `#define F(a) a\nint f(int x) {\n${statements.join("\n")}\n}\nint main(void) { return 0; }`;
}

scenario("the deepest programs that are allowed compile, and deeper ones are refused", async (visit) => {
  const user = await visit();
  assert.equal((await user.open(linkTo(program(1)))).verdict, "safe");
  assert.equal((await user.open(linkTo(program(10)))).status, "error");
  await user.sees("body", /the limit of/);
});

scenario("past the caps on steps and on nodes, the run goes on to its verdict", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  const long = "int main(void) { int i = 0; while (i < 200000) i++; return 1 / (i - 200000); }";
  assert.equal((await user.open(linkTo(long))).verdict, "faulty");
  await user.sees(".stage-note", "This run is long");
  const { verdict, paths } = await user.open(linkTo(COUNTING, { merge: "none", defines: ["N=17"] }));
  assert.deepEqual([verdict, paths], ["safe", `${2 ** 17}`]);
  await user.sees(".stage-note", "too large to draw whole");
  // So many steps, in hundredths of a percent, don't fit in 32 bits.
  await user.sees(".scrubber:has(.played[x2='100%'])");
});

/** @typedef {string | [string, number]} Part text, or text and how often it is repeated */
/** @type {{ name: string, source: Part[], options?: object, result: string, says: string }[]} */
const STRESS = JSON.parse(readFileSync(new URL("../../fixtures/stress.json", import.meta.url), "utf8"));

/** @param {Part} part */
function spell(part) {
  if (typeof part === "string") return part;
  const [text, length] = part;
  return Array.from({ length }, (_, n) =>
    text.replaceAll("{n}", `${n}`).replaceAll("{n+1}", `${n + 1}`),
  ).join("");
}

for (const { name, source, options, result, says } of STRESS) {
  scenario(`${name}: ${result}`, async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    const { status, verdict } = await user.open(linkTo(source.map(spell).join(""), options));
    assert.equal(status === "error" ? "refused" : verdict, result);
    await user.sees(result === "safe" ? ".verdict" : ".finding", says);
  });
}
