// Stages, orders of search, and concolic testing.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const STILL = /** @type {const} */ ({ reducedMotion: "reduce" });

const COUNT = `int main(void) {
    int n = 0;
    while (__VERIFIER_nondet_bool())
        n++;
    assert(n < 7);
}`;

const UNEVEN = `int f(int a, int b) {
    if (a > 0) {
        if (b > 0) return 1;
        return 2;
    }
    return 1 / (b - b);
}`;

scenario("the smallest stage with a fault shows first, and a link names another", async (visit) => {
  const user = await visit(STILL);
  assert.equal((await user.open(linkTo(COUNT, { merge: "none" }))).verdict, "faulty");
  await user.sees(".staging output", "≤ 7");
  await user.sees(".explored", /^8 paths/);

  await user.click("Smaller stage");
  await user.sees(".explored", /^7 paths/);
  await user.sees(".verdict", "Faulty");
  await user.open((await user.share()).replace(user.url, ""));
  await user.sees(".staging output", "≤ 6");
  await user.click("Full");
  await user.sees(".explored", /^65 paths/);
});

scenario("a small stage can be read while the search goes on behind it", async (visit) => {
  const endless = `unsigned long history;
    int main(void) {
        while (__VERIFIER_nondet_bool())
            if (__VERIFIER_nondet_bool()) history = history * 2; else history = history * 2 + 1;
    }`;
  const user = await visit(STILL);
  // Any bound that is set keeps a proof from ending the search.
  await user.page.goto(user.url + linkTo(endless, { merge: "none", max_steps: 1e10, max_links: 3 }));
  await user.sees(".narration", "This stage is over: 15 paths");
  await user.sees(".verdict", /No fault so far, for up to \d+ iterations/);
  await user.click("Deeper stage");
  await user.sees(".narration", "This stage is over: 31 paths");
  await user.click("Stop");
  assert.equal((await user.result()).status, "stopped");
});

scenario("a link that names no search opens the full tree", async (visit) => {
  const user = await visit(STILL);
  await user.open(linkTo(COUNT, { merge: "none", loop_bound: 64, max_elements: null }));
  await user.sees(".explored", /^65 paths/);
});

scenario("orders are compared and chosen, and breadth first plays the short path first", async (visit) => {
  const user = await visit(STILL);
  await user.open(linkTo(UNEVEN, { merge: "none" }, { panels: ["search"] }));
  await user.sees(".race[aria-busy=false]");
  const [, depth, breadth] = (await user.page.locator(".race td strong").allInnerTexts()).map(Number);
  assert.ok(breadth < depth, `${breadth} against ${depth}`);

  await user.click("Breadth first");
  await user.sees(".staging", "Breadth first order");
  await user.result();
  await user.press("Home", "b");
  await user.sees(".explored", /^1 path/);
});

scenario("concolic search starts from a typed input, and shows what it negates next", async (visit) => {
  const user = await visit(STILL);
  await user.open(linkTo(UNEVEN, { merge: "none" }, { panels: ["input"] }));
  await user.page.getByLabel("a", { exact: true }).fill("5");
  await user.page.getByLabel("b", { exact: true }).fill("-5");
  await user.sees(".ending", "2");
  await user.click("Search from this input");
  await user.sees(".staging", "Concolic order");
  await user.result();
  await user.press("Home", "Backspace");
  await user.sees(".narration", "Negate line 3: b <= 0 becomes b > 0");
  await user.press("ArrowLeft");
  await user.sees(".clauses .negated", "b <= 0");
});
