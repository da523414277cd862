// The browser's stack is far smaller than a process's. What is within the front end's limits must fit in it.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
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
