// Typed inputs, steering, and what a link keeps of them.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

const LIBRARY = `#include <stdio.h>
int share(int people) {
    return 100 / (people - 10);
}
int ask(void) {
    int n;
    if (scanf("%d", &n) != 1)
        return -1;
    return n > 9 ? 1 : 0;
}`;

scenario(
  "a typed value is a C constant, outlives edits and modes, and travels in the link",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(LIBRARY, {}, { panels: ["input"] }));
    const people = user.page.getByLabel("people", { exact: true });
    for (const [text, why] of [
      ["abc", "Not a C constant"],
      ["12.5", "only whole numbers"],
      ["3000000000", "Does not fit"],
    ]) {
      await people.fill(text);
      await user.sees(".value:has([aria-invalid=true])", why);
      assert.equal(await user.page.locator(".ending, .traced-line").count(), 0);
    }
    await people.fill("'\\n'");
    await user.sees(".ending.faulty", "line 3");
    await user.click("Values");
    await user.paste(`\n${LIBRARY}`);
    await user.sees(".ending.faulty", "line 4");
    assert.equal(await people.inputValue(), "'\\n'");

    await user.page.getByLabel("Start in").selectOption("ask");
    await user.page.getByLabel("Standard input").fill("many");
    await user.sees(".traced-line", "return -1");
    await user.open(new URL(await user.share()).hash);
    await user.sees(".traced-line", "return -1");
    assert.equal(await user.page.getByText("not in the tree").count(), 0);
    assert.ok((await user.picture()).highlighted > 2);
  },
);

scenario("a link opens on a backtrack, on the end, and on an unanswered question", async (visit) => {
  const user = await visit();
  const reopen = async () => user.open(new URL(await user.share()).hash);
  await user.open(linkTo(NESTED));
  await user.press("End");
  await reopen();
  await user.sees(".narration", "The run is over");
  assert.equal(await user.page.getByLabel("Pause").count(), 0);
  while (!(await user.page.locator(".narration").innerText()).startsWith("Backtrack"))
    await user.press("ArrowLeft");
  await reopen();
  await user.sees(".narration", "Backtrack");

  await user.click("Present");
  await user.click(/^Predict/);
  await user.sees(".prompt", "hold on this path?");
  await reopen();
  await user.sees(".prompt", "hold on this path?");
  assert.equal(await user.page.locator(".finding").count(), 0);
});

scenario("steering counts the paths that the user has been down", async (visit) => {
  const user = await visit();
  const source = "int f(int x) { if (x > 20) return 2; if (x > 10) return 1; return 0; }";
  await user.open(linkTo(source, { merge: "none" }, { mode: "steer" }));
  await user.click(/x <= 20$/);
  await user.click(/x <= 10$/);
  await user.sees(".prompt", "This path is over");
  await user.sees(".explored", "1 path explored");
  await user.page.locator(".prompt").getByRole("button", { name: "Backtrack" }).click();
  await user.click(/x > 10$/);
  await user.sees(".explored", "2 paths explored");
});
