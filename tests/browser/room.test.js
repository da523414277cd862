// Nothing that matters is clipped or covered: on a laptop, in a frame and on a phone.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { ENDLESS, NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";
import { assertAllInView, assertInView } from "./support/view.js";

const STILL = /** @type {const} */ ({ reducedMotion: "reduce" });
const PHONE = { ...STILL, viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
const LONG = `${NESTED}${"\n// More.".repeat(40)}`;

scenario(
  "on a laptop, three panels and all switches fit the drawer, with a lesson or without",
  async (visit) => {
    const user = await visit({ ...STILL, viewport: { width: 1366, height: 768 } });
    for (const lesson of [undefined, "backtracking"]) {
      await user.open(linkTo(LONG, {}, { lesson, panels: ["state", "compare"] }));
      if (lesson) await user.sees(".lesson");
      await assertAllInView(user.page.locator(".switches [aria-pressed]"));
      await user.click("Options");
      await user.sees("[data-panel=options]");
      await assertAllInView(user.page.locator(".panel, .switches [aria-pressed]"));
      for (const title of ["Path condition", "Solver", "Undo log", "Outline"]) {
        await user.click(title);
        await assertInView(user.page.locator(".panel > h2", { hasText: title }));
      }
    }
  },
);

scenario("a long verdict shows whole at every width", async (visit) => {
  const user = await visit(STILL);
  const source = `#include <stdlib.h>
int first(const int *a, int *b) { int *c = malloc(4); *c = *a; *b = *c; free(c); return 0; }`;
  await user.open(linkTo(source, { no_check: ["signed-overflow", "invalid-shift"] }));
  await user.sees(".verdict", /.{120}/);
  for (const key of ["p", "p"]) {
    await user.press(key);
    for (const width of [1280, 1024, 700, 360]) {
      await user.page.setViewportSize({ width, height: 720 });
      await assertAllInView(user.page.locator(".verdict .detail, .top nav"), `at ${width}`);
    }
  }
});

scenario("an embedded panel takes no height from the source, and can be changed", async (visit) => {
  const user = await visit({ ...STILL, viewport: { width: 960, height: 560 } });
  await user.open(`?embed${linkTo(LONG, {}, { panels: ["path"] })}`);
  await user.click("Choose panels");
  await assertAllInView(user.page.locator(".switches [aria-pressed]"));
  await user.click("State");
  for (const width of [960, 700]) {
    await user.page.setViewportSize({ width, height: 560 });
    const editor = await user.page.locator(".editor").boundingBox();
    assert.ok(editor && editor.height > 250, `the editor has ${editor?.height} px`);
    await assertAllInView(user.page.locator(".drawer, .tree canvas"));
  }
});

scenario("on a phone, Steer's choices and the tree are in view", async (visit) => {
  const user = await visit(PHONE);
  await user.open(linkTo(NESTED));
  await user.click("Lessons");
  await user.click("Backtracking");
  await user.sees(".prompt", "Which side?");
  await assertAllInView(user.page.locator(".answers button"));
  await user.page.locator(".answers button").first().tap();
  await user.sees(".answers", "cake");
  await assertAllInView(user.page.locator(".answers button, .tree canvas"));
});

scenario("on a phone, the verdict and Stop stay in view while editing", async (visit) => {
  const user = await visit(PHONE);
  await user.open(linkTo(NESTED));
  await user.editor.tap();
  // As the keyboard comes up.
  await user.page.setViewportSize({ width: 360, height: 340 });
  await user.press("ControlOrMeta+A");
  await user.page.keyboard.insertText(ENDLESS);
  await user.page.locator(".cm-line").last().scrollIntoViewIfNeeded();
  await user.sees(".verdict", "1 fault so far");
  assert.ok((await user.page.evaluate(() => scrollY)) > 100);
  await assertAllInView(user.page.locator(".verdict p, .verdict button"));
});

scenario(
  "on a phone, a lesson's button shows its panel, and merges are walked without keys",
  async (visit) => {
    const user = await visit(PHONE);
    await user.open(linkTo(NESTED, {}, { lesson: "stronger-merging" }));
    await user.click("See the first meeting");
    await assertInView(user.page.locator(".panel p", { hasText: /merged\./i }));
    await user.click("Next meeting");
    await user.click("Go to");
    await assertInView(user.page.locator(".menu"));
    await user.click(/^Next merge/);
    await user.sees(".panel strong", /^Merged/);
    assert.equal(await user.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  },
);
