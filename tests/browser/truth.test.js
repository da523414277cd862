// What the panels say about a step is true.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const CALM = /** @type {const} */ ({ reducedMotion: "reduce" });

scenario("at a fault the panels show the inputs that cause it, and after it the others", async (visit) => {
  const user = await visit(CALM);
  await user.open(linkTo("int f(int x) { return 100 / x; }", {}, { panels: ["state", "path"] }));
  await user.click(/^Division by zero/);
  await user.sees(".clauses .fault", "x == 0");
  await user.sees(".chips", /^x = 0$/);
  await user.press("ArrowRight");
  await user.sees(".clauses li:not(.fault)", "x != 0");
});

scenario("a finding from a sweep has a path, which can be stepped through and linked to", async (visit) => {
  const source = `int f(int x) {
    if (x) for (;;) {}
    int y = x * 2;
    return 100 / y;
}`;
  const user = await visit(CALM);
  await user.open(linkTo(source, { max_steps: 4000 }, { panels: ["state"] }));
  await user.click(/^Division by zero/);
  await user.sees(".finding.selected");
  await user.sees(".faulting", "divides by zero");
  await user.press("ArrowLeft");
  await user.sees(".narration", "y is now");

  await user.open(new URL(await user.share()).hash);
  await user.sees(".narration", "y is now");
  await user.click("Back to the tree");
  await user.sees(".narration", "The run is over");
  await user.sees(".counts", "explored");
});

scenario("conditions keep their casts, and inputs are in the command line's words", async (visit) => {
  const source = `#include <stdio.h>
struct node { struct node *next; };
int f(struct node *head) {
    int a[2];
    for (int i = 0; i < 2; i++) if (scanf("%d", &a[i]) != 1) return 0;
    if ((long)a[0] * a[1] > 4000000000 && !head->next) return head->next->next != 0;
    return 0;
}`;
  const user = await visit(CALM);
  await user.open(linkTo(source, {}, { panels: ["state", "path"] }));
  await user.sees(".witness", "head = the address of 1 element, head->next = NULL");
  await user.click(/^Null dereference/);
  await user.sees(".clauses", "(long)a[0] * a[1] > 4000000000");
  await user.sees(".chips", "head->next = NULL");
  await user.sees(".object .cell.faulty", "NULL");
});

scenario("combined paths are counted, or said to be bounded", async (visit) => {
  /** @param {string} result */
  const tests = (result) => `int f(int x) {
    int n = 0;
    if (x > 0) n++;
    if (x > 10) n++;
    if (x > 20) n++;
    return ${result};
}`;
  const user = await visit(CALM);
  await user.open(linkTo(tests("n"), { merge: "values" }));
  await user.sees(".covered", /^4 covered$/);
  await user.open(linkTo(tests("n / x"), { merge: "values" }));
  await user.sees(".covered", /^at most 8 covered$/);
});

scenario("the calls and the undo log's entries add up", async (visit) => {
  const source = "int f(int n) { return n ? f(n - 1) : 1 / n; }\nint main(void) { return f(50); }";
  const user = await visit(CALM);
  await user.open(linkTo(source, {}, { panels: ["state", "log"] }));
  await user.click(/^Division by zero/);
  await user.sees(".stack", "And 32 more calls.");
  assert.equal(await user.page.locator(".frame").count(), 20);
  await user.sees(".log-length", /^51$/);
  assert.equal(await user.page.locator(".log li").count(), 51);
});

scenario("the search that refutes a report counts no paths", async (visit) => {
  const source = `#include <stdlib.h>
void f(int done) {
    int *p = malloc(4);
    if (done) free(p);
    if (!done) { *p = 1; free(p); }
}`;
  const user = await visit(CALM);
  await user.open(linkTo(source, {}, { panels: ["reports"], report: 0, at_end: true }));
  await user.sees(".verdict", "Refuted");
  await user.press("End");
  await user.sees(".narration", "The search is over");
  assert.doesNotMatch((await user.tree.getAttribute("aria-label")) ?? "", /\d paths?/);
});
