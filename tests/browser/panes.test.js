// The three panes, and how they point at each other.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

/**
 * Moves the mouse down the middle of a picture until the editor highlights some text.
 * @param {import("./support/playground.js").Playground} user
 * @param {"tree" | "graph"} pane
 * @param {string} text
 */
async function pointAt(user, pane, text) {
  const box = await user[pane].boundingBox();
  assert(box);
  for (let y = 20; y < box.height; y += 14) {
    await user.page.mouse.move(box.x + box.width / 2, box.y + y);
    await user.drawn();
    if ((await user.page.locator(".linked").allTextContents()).join("") === text) return;
  }
  assert.fail(`nothing in the ${pane} stands for ${text}`);
}

scenario("pointing in one pane shows the same place in the other two", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  await user.page.locator(".cm-line", { hasText: "if (coin" }).hover({ position: { x: 110, y: 8 } });
  assert.equal((await user.picture("tree")).highlighted, 3);
  assert.equal((await user.picture("graph")).highlighted, 1);

  await pointAt(user, "graph", "coin > 0");
  assert.equal((await user.picture("tree")).highlighted, 3);
  await user.page.mouse.down();
  await user.page.mouse.up();
  await user.sees(".current-line", "if (coin > 0)");

  await user.press("Escape", "End");
  await user.click("Off");
  await user.result();
  await user.picture();
  await pointAt(user, "tree", "coin > 0");
  await user.sees(".tree .tip", "Both sides are feasible");
  assert.equal((await user.picture("graph")).highlighted, 1);
});

scenario("pictures zoom, pan and fit, and the source pane can be widened", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  for (const pane of /** @type {const} */ (["tree", "graph"])) {
    const fitted = (await user.picture(pane)).scale;
    await user[pane].hover();
    await user.page.mouse.wheel(0, -150);
    await user.sees(`.${pane} canvas:not([data-scale='${fitted}'])`);
    const image = () => user[pane].evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());
    const before = await image();
    await user[pane].dragTo(user[pane], {
      sourcePosition: { x: 20, y: 20 },
      targetPosition: { x: 60, y: 90 },
    });
    await user.picture(pane);
    assert.notEqual(await image(), before);
    await user.page.locator(`.${pane}`).getByLabel("Fit").click();
    assert.equal((await user.picture(pane)).scale, fitted);
  }
  const width = () => user.editor.evaluate((editor) => editor.clientWidth);
  const narrow = await width();
  await user.page.getByRole("separator").press("ArrowRight");
  assert.ok((await width()) > narrow);
});

scenario("a finding marks the editor and leads to its leaf; dead code is struck out", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  await user.sees(".verdict", "Faulty Division by zero on line 7.");
  await user.sees(".cm-line .dead", "return");
  await user.sees(".cm-gutterElement.covered", "9");
  assert.ok((await user.picture("graph")).dead >= 2);
  await user.click("Division by zero line 7");
  await user.sees(".finding.selected", "x = 7");
  await user.sees(".current-line", "100 / (x - 7)");
});

scenario("typing analyses again, and an error leaves the last picture dimmed", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  const { items } = await user.picture();
  await user.page.locator(".cm-line", { hasText: "x > 5" }).click();
  await user.press("End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "+");
  assert.deepEqual(await user.result(), { status: "error" });
  await user.sees(".cm-line:nth-child(4) :is(.cm-lintRange-error, .cm-lintPoint-error)");
  await user.sees(".stale .tree canvas");
  assert.equal((await user.picture()).items, items);
  await user.press("9");
  assert.equal((await user.result()).verdict, "safe");
});

scenario("a diagnostic's fix is one click, and its place is right after wide characters", async (visit) => {
  const user = await visit();
  const text = (/** @type {string} */ string) =>
    `#include <stdio.h>\nint main(void) { /* 🙂 é */ puts(${string}); }`;
  await user.open(linkTo(text("“hi”")));
  assert.match(await user.page.locator(".cm-lintRange-error").first().innerText(), /^“/);
  await user.page.locator(".finding .primary").first().click();
  assert.equal((await user.result()).verdict, "safe");
  assert.equal(await user.text(), text('"hi"'));
});

scenario("the current line stays in view when a panel opens", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(`int main(void) {${"\n".repeat(22)}    return 1 / 0;${"\n".repeat(40)}}`));
  await user.click(/^Division by zero/);
  await user.sees(".current-line", "1 / 0");
  await user.click("Options");
  await user.sees("[data-panel=options]");
  await user.page.waitForFunction(() => {
    const editor = document.querySelector(".editor");
    const line = editor?.shadowRoot?.querySelector(".current-line");
    return editor && line && line.getBoundingClientRect().bottom <= editor.getBoundingClientRect().bottom;
  });
});
