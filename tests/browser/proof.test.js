// Loops that are proved: their folds in the tree, and the Proof panel.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const STILL = /** @type {const} */ ({ reducedMotion: "reduce" });

const CLOCK = `#include <assert.h>
_Bool nondet_bool(void);
int main(void) {
    int hour = 0;
    while (nondet_bool()) {
        hour++;
        if (hour == 12) hour = 0;
    }
    assert(hour < 12);
}`;

scenario("a proved loop is a fold in every stage and export, and a bounded one is a cut", async (visit) => {
  const user = await visit(STILL);
  const ends = async () => {
    const { invariants, cuts } = await user.picture();
    return { invariants, cuts };
  };
  assert.equal((await user.open(linkTo(CLOCK, { merge: "none", loop_bound: 3 }))).verdict, "unknown");
  assert.deepEqual(await ends(), { invariants: 0, cuts: 1 });
  await user.click("Try a proof instead");
  await user.sees("body[data-verdict=safe] .narration", "A proof covers the rest");
  assert.deepEqual(await ends(), { invariants: 1, cuts: 0 });
  // The reset comes only in the twelfth round, which this tree lacks.
  assert.equal(await user.page.locator(".cm-content .dead").count(), 0);

  await user.click("Full");
  await user.sees(".explored", /^65 paths/);
  await user.result();
  assert.deepEqual(await ends(), { invariants: 1, cuts: 0 });
  await user.click("Share");
  for (const button of ["Tree as SVG", "Tree as DOT"]) {
    const [download] = await Promise.all([user.page.waitForEvent("download"), user.click(button)]);
    const text = await readFile(await download.path(), "utf8");
    assert.match(text, /hour (>|&gt;)= 0 &amp;&amp; hour (<|&lt;)= 11/);
    assert.doesNotMatch(text, /cut:|NaN/);
  }
});

scenario("the panel has the invariant, and each guess with the state that felled it", async (visit) => {
  const user = await visit(STILL);
  await user.open(linkTo(CLOCK, { merge: "none" }));
  await user.click(/^1 loop folded by a proof/);
  await user.sees(".invariant > code", "hour >= 0 && hour <= 11");
  const round = user.page.locator(".guesses details", { hasText: "Fell in round 1" });
  await round.locator(".felling", { hasText: /hour <= 0.*hour = 0 → hour = 1$/ }).waitFor();
  await user.sees(".standing", "hour <= 11");

  await user.open((await user.share()).replace(user.url, ""));
  await user.sees(".standing", "hour <= 11");
});

scenario("open and proved checks are told apart, and lead to their places", async (visit) => {
  const user = await visit(STILL);
  const counting = CLOCK.replace("if (hour == 12) hour = 0;", "").replace("hour < 12", "hour >= 0");
  assert.equal((await user.open(linkTo(counting, { merge: "none" }))).verdict, "unknown");
  await user.sees(".verdict", "A check on line 6 stays open; all else is proved");
  await user.sees(".finding", "Not ruled out: signed overflow");
  await user.click("Show what is proved");
  await user.click(/^Open: hour\+\+ may overflow/);
  await user.sees(".cm-content .linked", "hour");
  await user.click(/^Proved: assert\(hour >= 0\)/);
  await user.sees(".cm-line:has(.linked)", "assert");
});
