// What a lecturer and a class do with the page.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

scenario("steering stops at each fork and goes where it is told", async (visit) => {
  const user = await visit();
  await user.open(linkTo(NESTED));
  await user.click("Present");
  await user.click(/^Steer by hand/);
  await user.click(/x <= 5$/);
  await user.sees(".prompt", "This path is over");
  await user.click("Backtrack");
  await user.press("1");
  await user.click(/x < 3$/);
  await user.sees(".narration", "is infeasible");
  await user.press("2");
  await user.sees(".prompt", "no side above it is left");
});

scenario("predicting asks first and reveals after", async (visit) => {
  const user = await visit();
  await user.open(linkTo(NESTED, {}, { panels: ["solver"] }));
  await user.click("Present");
  await user.click(/^Predict/);
  await user.sees(".verdict", "The verdict shows at the end");
  assert.equal(await user.page.locator(".finding, .failing").count(), 0);
  await user.click("Yes");
  await user.click("Go on");
  await user.sees(".prompt", "Can x < 3 hold on this path?");
  await user.sees("[data-panel=solver]", "Make your guess first");
  await user.press("y");
  await user.sees(".prompt", /1 of 2 right.*the answer is no/);
  await user.sees("[data-panel=solver]", "unsatisfiable");
  await user.press("End");
  await user.sees(".verdict", "Faulty");
  await user.sees(".finding", "Division by zero");

  await user.click("Open");
  await user.click(/^The opening example/);
  await user.result();
  await user.click("Present");
  await user.click(/^Predict/);
  await user.press("m");
  await user.sees(".prompt", "Will the two merge?");
  assert.equal((await user.picture()).ghosts, 0);
  await user.click("Yes");
  assert.ok((await user.picture()).ghosts > 0);
});

scenario("a typed input lights up its path", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  await user.click("Try it");
  await user.sees(".ending.faulty");
  await user.sees(".traced-line", "100 / (x - 7)");
  const toTheFault = (await user.picture()).highlighted;
  await user.page.getByLabel("x", { exact: true }).fill("0");
  await user.sees(".traced-line", "return 0");
  assert.deepEqual([toTheFault, (await user.picture()).highlighted], [5, 3]);
});

scenario(
  "the theme follows the system until it is chosen, and is kept with projector mode",
  async (visit) => {
    const user = await visit({ colorScheme: "dark" });
    await user.open();
    await user.sees("html[data-theme=dark]");
    const typeSize = () => user.editor.evaluate((editor) => parseFloat(getComputedStyle(editor).fontSize));
    const normal = await typeSize();
    await user.press("t", "p");
    await user.page.reload();
    await user.sees("html[data-theme=light][data-projector]");
    assert.ok((await typeSize()) > 1.2 * normal);
  },
);

scenario("with reduced motion nothing plays, and the outline has the tree as text", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED, {}, { panels: ["outline"] }));
  await user.sees("button[aria-label=Play]");
  const row = user.page.locator(".outline [aria-level='3'] button", { hasText: "is infeasible" });
  await row.press("Enter");
  await user.sees(".outline [aria-current]", "x < 3");
  await user.press("?");
  await user.sees(".keys", "Play or pause");
});

scenario("on a tablet and a phone everything fits the width, and a finger can work it", async (visit) => {
  for (const viewport of [
    { width: 820, height: 1180 },
    { width: 360, height: 740 },
  ]) {
    const user = await visit({ viewport, hasTouch: true, isMobile: true, reducedMotion: "reduce" });
    await user.open(linkTo(NESTED, {}, { panels: ["state", "options"] }));
    await user.page.getByLabel("Step back").tap();
    await user.sees(".frame", "main");
    await user.page.getByTitle("Present").tap();
    const menu = await user.page.locator(".menu").boundingBox();
    assert.ok(menu && menu.x >= 0 && menu.x + menu.width <= viewport.width);
    assert.equal(await user.page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    assert.ok((await user.picture()).scale >= 60);
  }
});
