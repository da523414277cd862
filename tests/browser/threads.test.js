// Threads in the page. `tests/src/page/threads.rs` has the details, without a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const LOST_UPDATE = readFileSync(new URL("../../www/examples/lost-update.c", import.meta.url), "utf8");

scenario("threads show in each pane, and reduction can be compared and switched off", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  const reduced = await user.open(linkTo(LOST_UPDATE, { merge: "values" }, { at_end: true }));
  const { switches, pleats } = await user.picture();
  assert.ok(switches > 0 && pleats > 0);

  await user.page.locator(".lanes text", { hasText: "write stock" }).first().click();
  await user.sees(".current-line.thread-line .thread-badge:not(.paused)");
  await user.click("Control flow");
  assert.equal((await user.picture("graph")).threads, 2);

  await user.click("Compare");
  await user.sees(".chart[aria-busy=false]");
  const counts = await user.page.locator(".chart td:first-of-type").allTextContents();
  const [neither, reduction, , both] = counts.map(Number);
  assert.ok(neither > reduction && both === Number(reduced.paths), `${counts}`);
  await user.page.locator(".reduction").getByRole("button", { name: "Reduction" }).click();
  assert.ok(Number((await user.result()).merged) > Number(reduced.merged));
  assert.equal((await user.picture()).pleats, 0);
});

scenario("the user schedules by keyboard, and loses an update", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(LOST_UPDATE, { merge: "values" }, { mode: "steer" }));
  await user.page.getByLabel("Speed").selectOption("16");
  await user.page.getByLabel("Speed").blur();
  for (const turn of ["0 create", "1 start", "2 start", "1 read", "2 read", "1 write"]) {
    const [thread, deed] = turn.split(" ");
    await user.sees(`.prompt button:has(.t${thread}):not(.infeasible)`, deed);
    await user.press(thread);
  }
  await user.sees(".lanes .racing", "write stock: 9");
});
