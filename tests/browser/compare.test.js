// The chart of the four merge modes.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { COUNTING } from "./support/programs.js";
import { scenario } from "./support/site.js";

/** @param {import("./support/playground.js").Playground} user */
async function pathsColumn(user) {
  await user.sees(".chart[aria-busy=false]");
  return (await user.page.locator(".chart td:first-of-type").allInnerTexts()).map((text) => text.trim());
}

scenario("the chart follows the program, and switches the mode", async (visit) => {
  const user = await visit();
  await user.open(linkTo(COUNTING, { defines: ["N=4"] }, { panels: ["compare"] }));
  assert.deepEqual(await pathsColumn(user), ["16", "16", "5", "1"]);

  await user.page.locator(".chart").getByRole("button", { name: "Joins" }).click();
  await user.sees("body[data-paths='5']");
  await user.paste(COUNTING.replace("< N", "< 6"));
  await user.sees("body[data-paths='7']");
  assert.deepEqual(await pathsColumn(user), ["64", "64", "7", "1"]);

  await user.paste("int main(");
  await user.sees("[data-panel=compare]", "until the program compiles");
});

scenario("a mode that is cut short is marked", async (visit) => {
  const user = await visit();
  await user.open(
    linkTo(COUNTING, { defines: ["N=30"], merge: "values", max_steps: 20_000 }, { panels: ["compare"] }),
  );
  assert.match((await pathsColumn(user)).join(" "), /^[\d,]+\+ [\d,]+\+ 31 1$/);
  await user.sees("[data-panel=compare]", "cut short");
});
