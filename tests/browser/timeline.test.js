// Moving in time, and what the panels say at each step.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

scenario("the timeline goes both ways, by steps, over calls and by the scrubber", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  const { items } = await user.picture();
  await user.click("To the start");
  assert.equal((await user.picture()).items, 2);
  await user.click("Step forward");
  await user.click("Step forward");
  await user.sees(".graph .function", "toss");
  await user.press("o");
  await user.sees(".graph .function", "main");
  await user.press("Home", "ArrowRight", "Shift+ArrowRight");
  await user.sees(".graph .function", "main");
  assert.ok((await user.picture()).items > 2);
  await user.click("Go to");
  await user.click(/Next fork/);
  await user.press("Escape", "Shift+F");
  await user.sees(".narration", "Line 10 asks: coin > 0?");
  await user.page.getByLabel("Timeline").press("End");
  assert.equal((await user.picture()).items, items);
});

scenario(
  "an infeasible side shows the clause it conflicts with, and the solver's question",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(NESTED, {}, { panels: ["state", "path", "solver"] }));
    await user.press("Home", "ArrowRight");
    await user.sees(".cell.changed", "x");
    await user.sees(".narration", "x is now");
    await user.press("f", "f");
    await user.sees(".clauses .conflict", "x > 5");
    await user.sees(".refuted", "x < 3");
    await user.sees(".query", /x < 3.*unsatisfiable · answered by \w+.*\(assert/s);
    await user.click(/x > 5/);
    await user.sees(".narration", "assume x > 5");
  },
);

scenario(
  "memory shows as boxes and arrows, with freed and uninitialised parts, and the output",
  async (visit) => {
    const source = `#include <stdio.h>
#include <stdlib.h>
struct node { int key; struct node *next; };
int main(void) {
    struct node *head = malloc(sizeof *head);
    head->next = malloc(sizeof *head);
    free(head->next);
    puts("<b>freed</b>");
    return head->next->key;
}`;
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(source, {}, { panels: ["state"] }));
    await user.click(/^Use after free/);
    await user.sees(".object.dead", "freed");
    await user.sees(".object:not(.dead) .cell.unset", ".key");
    await user.sees(".arrows .dangling");
    assert.equal(await user.page.locator(".arrows path").count(), 2);
    await user.sees(".output", "<b>freed</b>");
  },
);

scenario("the undo log shrinks on backtracking, and a merge shows what is dead", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  await user.click("Inspect");
  await user.click("Undo log");
  await user.click("Why merged");

  await user.press("Home", "m");
  await user.sees(".twins .dead", "coin");
  await user.sees("[data-panel=merge]", "Merged.");

  const length = async () => Number(await user.page.locator(".log-length").innerText());
  while (!(await user.page.locator(".narration").innerText()).startsWith("The path ends")) {
    await user.press("ArrowLeft");
  }
  await user.sees(".frame:only-child", "main");
  const atTheEnd = await length();
  await user.press("ArrowRight");
  await user.sees(".narration", "Backtrack");
  await user.sees(".frame", "toss");
  assert.ok((await length()) < atTheEnd);
});
