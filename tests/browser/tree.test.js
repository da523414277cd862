// The pictures of programs with loops.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { COUNTING } from "./support/programs.js";
import { scenario } from "./support/site.js";

/** @typedef {import("./support/playground.js").Playground} Playground */

/** Twenty rounds in a call, and a cut after only one of them. */
const READING = `#include <stdio.h>
int length(void) {
    int n = 0;
    while (n < 20 && getchar() != EOF)
        n++;
    return n;
}
int main(void) {
    if (length() == 9)
        __asm__("nop");
    return 0;
}`;

/**
 * Searches the tree's canvas with the pointer, and leaves the mouse where the tooltip has some text.
 * @param {Playground} user
 * @param {string} text
 */
async function pointAt(user, text) {
  await user.picture();
  const found = await user.tree.evaluate(async (canvas, text) => {
    const box = canvas.getBoundingClientRect();
    const tip = canvas.parentElement?.querySelector(".tip");
    for (let clientX = box.right - 4; clientX > box.left; clientX -= 14) {
      for (let clientY = box.top + 4; clientY < box.bottom; clientY += 14) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
        if (!canvas.hasAttribute("data-pointing")) continue;
        await new Promise((resolve) => setTimeout(resolve));
        if (tip?.checkVisibility() && tip.textContent?.includes(text)) return [clientX, clientY];
      }
    }
  }, text);
  assert(found, `nothing in the tree says ${text}`);
  await user.page.mouse.move(found[0], found[1]);
}

/**
 * @param {Playground} user
 * @param {string} text
 */
async function clickOn(user, text) {
  await pointAt(user, text);
  await user.page.mouse.down();
  await user.page.mouse.up();
  return user.picture();
}

scenario("a loop is a rung that opens, a call closes, and the overview leads to a cut", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(READING));
  const closed = await user.picture();
  assert.deepEqual([closed.rungs, closed.overview], [1, 1]);
  assert.ok(closed.items < 15 && closed.textSize >= 12);

  const opened = await clickOn(user, "18 more rounds of line 4");
  assert.ok(opened.rungs === 0 && opened.items > 40 && opened.textSize >= 12);
  await user.press("c");
  assert.equal((await user.picture()).items, closed.items);

  await clickOn(user, "Not explored further");
  await user.sees(".current-line", "__asm__");
  assert.equal((await user.picture()).rungs, 2);

  await user.press("End");
  const call = await clickOn(user, "A call of length");
  assert.ok(call.rungs === 1 && call.items < closed.items);
});

scenario("the outline opens rungs and lists cuts, and text grows for a projector", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(READING, {}, { panels: ["outline"] }));
  const rounds = user.page.locator(".outline button", { hasText: "18 more rounds" });
  await rounds.press("Enter");
  await user.sees(".outline [aria-expanded=true]", "18 more rounds");
  assert.equal((await user.picture()).rungs, 0);
  await user.press("-", "-");
  const far = await user.picture();
  assert.ok(far.scale < 60 && far.textSize === 12);
  await rounds.press("Enter");
  await user.page.getByLabel("Faults and cuts").getByRole("button").press("Enter");
  await user.sees(".current-line", "__asm__");

  assert.ok((await user.picture("graph")).textSize >= 12);
  await user.press("i", "p");
  await user.page.waitForFunction(
    () => Number(document.querySelector(".tree canvas")?.getAttribute("data-text-size")) >= 16,
  );
});

scenario("a call in the opening example closes", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  await user.click("Close toss()");
  const { rungs, links } = await user.picture();
  assert.deepEqual({ rungs, links }, { rungs: 1, links: 2 });
});

scenario("a long arrow is a stub until it is pointed at", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  const merging = "#include <stdio.h>\nint main(void) { for (int i = 0; i < 6 && getchar() != EOF; i++); }";
  await user.open(linkTo(merging, { merge: "join" }));
  const { stubs, links } = await user.picture();
  assert.ok(stubs > 0 && stubs < links);
  await pointAt(user, "Later paths may merge");
  assert.equal((await user.picture()).stubs, 0);
});

scenario("a tree of 2,048 paths is saved whole as DOT, and as a PNG that fits a slide", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(COUNTING, { merge: "none", defines: ["N=11"] }));
  await user.click("Share");
  const save = async (/** @type {string} */ button) => {
    const [download] = await Promise.all([user.page.waitForEvent("download"), user.click(button)]);
    return readFile(await download.path());
  };
  const dot = String(await save("Tree as DOT"));
  assert.equal(dot.match(/main returns/g)?.length, 2048);
  assert.match(dot, /rankdir=LR/);
  const png = await save("Every node as PNG");
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  assert.ok(height > 1000 && width < 4 * height, `${width} × ${height}`);
});
