// No text is lost: tabs, drafts, dropped files and the address.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";

import { linkTo, Playground } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

/** @param {string} title */
const program = (title) => `// ${title}\nint main(void) { return ${title.length}; }`;

/**
 * @param {Playground} user
 * @param {string} text
 */
async function typeAtStart(user, text) {
  await user.editor.focus();
  await user.press("ControlOrMeta+Home");
  await user.page.keyboard.type(text);
}

scenario("two tabs on one draft keep both texts, and each lists the other's", async (visit) => {
  const first = await visit();
  await first.open();
  await first.paste(program("shared"));
  const second = new Playground(await first.page.context().newPage(), first.url);
  await second.open();
  await typeAtStart(first, "// one ");
  await second.click("Open");
  await second.sees(".drafts", "one");
  await second.press("Escape");
  await typeAtStart(second, "// two ");
  await first.click("Open");
  await first.sees(".drafts", "two");
  await first.sees(".drafts", "one");
});

scenario("playback leaves the editor on the file that is being typed in", async (visit) => {
  const user = await visit();
  await user.open(linkTo({ "main.c": NESTED, "more.c": "" }, {}, { file: 1, step: {} }));
  await user.editor.focus();
  await user.page.keyboard.insertText("int twice(int x) { return x + x; }\n");
  await user.result();
  await user.sees(".tree canvas[data-moving]");
  await user.page.waitForTimeout(1500);
  await user.page.keyboard.type("// here");
  assert.match(await user.text(), /twice[^]*here/);
});

scenario("a draft that is pasted over or deleted comes back after a reload", async (visit) => {
  const user = await visit();
  await user.open();
  await user.paste(`${program("Older")}\nint table[100];`);
  await user.paste(program("The newer one"));
  await user.click("Open");
  await user.page.getByLabel("Delete this draft").first().dblclick();
  await user.page.reload();
  await user.click("Open");
  assert.equal(await user.page.locator(".drafts .deleted").count(), 1);
  await user.click(/^The newer one/);
  await user.sees(".drafts li:not(.deleted)", "The newer one");
  await user.click(/^Older/);
  await user.sees(".cm-line", "table[100]");
});

scenario("a header joins a program from a link, under the folder by which it is included", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo('#include "include/stack.h"\nint main(void) { return 1 / EMPTY; }'));
  await user.drop("Makefile", "all: main\n");
  await user.sees(".notice", "Makefile");
  await user.drop("stack.h", "// main() uses this\n#define EMPTY 0\n");
  await user.sees(".finding", "Division by zero");
});

scenario("a reload right after a step keeps it, however fast the steps come", async (visit) => {
  for (const steps of [2, 30]) {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open();
    await user.press("Home", ...Array.from({ length: steps }, () => "ArrowRight"));
    const step = await user.page.getByRole("slider").inputValue();
    await user.page.reload();
    await user.result();
    await user.drawn();
    assert.equal(await user.page.getByRole("slider").inputValue(), step);
  }
});

scenario("a reload that sets out just before the address catches up keeps the step too", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  const early = await user.page.evaluate(() => {
    for (const key of ["Home", ...Array(30).fill("ArrowRight")])
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return location.href;
  });
  await user.page.waitForURL((url) => url.href !== early);
  await user.page.evaluate((url) => history.replaceState(null, "", url), early);
  await user.page.reload();
  await user.result();
  await user.drawn();
  assert.equal(await user.page.getByRole("slider").inputValue(), "30");
});

scenario("a link that is too long is offered as a file, which opens again", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  const noise = randomBytes(70_000)
    .toString("base64")
    .replace(/.{1,80}/g, "// $&\n");
  await user.open(linkTo(`${program("Long")}\n${noise}`));
  await user.click("Share");
  await user.sees(".menu", "too long");
  const [download] = await Promise.all([
    user.page.waitForEvent("download"),
    user.click(/^Save it as a file/),
  ]);
  const friend = await visit();
  await friend.open();
  await friend.drop(download.suggestedFilename(), await readFile(await download.path(), "utf8"));
  await friend.sees(".cm-line", "Long");
});
