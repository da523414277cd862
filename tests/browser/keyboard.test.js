// Space, Backspace and Tab.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

scenario("Space after a click goes on, and keeps Predict's score", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED, {}, { lesson: "infeasible-paths" }));
  const button = user.page.getByRole("button", { name: "Guess at each fork" });
  for (const start of [() => button.click(), () => button.press("Enter")]) {
    await start();
    await user.sees(".prompt", /^Predicting\s*Can mark [<>=]+ 50/);
    await user.press("y", " ");
    await user.sees(".prompt", /1 of 1 right\s*Can mark >= 80/);
  }
});

scenario("Space presses a button that Tab has reached, as often as asked", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  await user.click("To the start");
  await user.press("Tab", "Tab", "Tab", " ", " ");
  await user.sees(".position", /^2 \//);
  await user.sees("button[aria-label=Play]");
});

scenario("Backspace backtracks, when watching and when steering", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  await user.press("Home", "Backspace");
  await user.sees(".narration", "undo everything since the fork on line 4");
  await user.click("Present");
  await user.click(/^Steer by hand/);
  await user.click(/x <= 5$/);
  await user.sees(".prompt", "This path is over");
  await user.press("Backspace");
  await user.sees(".prompt", "Which side?");
});

scenario("Tab passes through the editor, and indents only for someone who is editing", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(NESTED));
  const isEditing = () => user.page.evaluate(() => document.activeElement?.matches(".editor"));
  await user.page.getByLabel("Add a file").focus();
  for (const key of ["Tab", "Shift+Tab"]) {
    await user.press(key);
    assert.equal(await isEditing(), true, key);
    await user.press(key);
    assert.equal(await isEditing(), false, key);
  }
  assert.equal(await user.text(), NESTED);

  await user.press("Tab", "Home", "Tab");
  assert.equal(await user.text(), `    ${NESTED}`);
  await user.press("Escape", "Tab");
  assert.equal(await isEditing(), false);
  await user.page.locator(".cm-line").first().click();
  await user.press("Shift+Tab");
  assert.equal(await user.text(), NESTED);
});
