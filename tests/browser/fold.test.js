// The main flow: paste, watch the fold, share.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { COUNTING, HASH } from "./support/programs.js";
import { scenario } from "./support/site.js";

scenario("the page opens on an example that plays by itself, to its folds", async (visit) => {
  const user = await visit();
  assert.deepEqual(await user.open(), {
    status: "done",
    verdict: "safe",
    paths: "1",
    merged: "3",
    findings: "0",
  });
  await user.sees("button[aria-label=Pause]");
  await user.page.getByLabel("Speed").selectOption("4");
  await user.sees(".narration", "The run is over");
  await user.sees(".counts", /1 path explored\s*8 covered/);
  assert.equal((await user.picture()).links, 3);
});

scenario("a pasted program that needs Z3 folds, shows its fault, and travels in a link", async (visit) => {
  const user = await visit();
  await user.open();
  // A mode that the user has chosen outlives a paste.
  await user.click("Exits");
  await user.paste(HASH);
  await user.sees(".verdict progress");
  const result = await user.result();
  assert.deepEqual([result.verdict, result.findings, result.merged], ["faulty", "1", "1"]);
  await user.sees(".finding", /Failed assertion line 12.*key = \d+/);
  await user.sees(".cm-lintRange-error");

  await user.press("Home", "m");
  assert.ok((await user.picture()).ghosts > 4);
  await Promise.all([user.sees(".tree canvas:not([data-folding='0'])"), user.press("ArrowRight")]);
  const { ghosts, folding, links } = await user.picture();
  assert.deepEqual({ ghosts, folding, links }, { ghosts: 0, folding: 0, links: 1 });

  const link = await user.share();
  const friend = await visit();
  assert.deepEqual(await friend.open(new URL(link).hash), result);
  assert.equal(await friend.text(), HASH);
  await friend.sees(".finding", "Failed assertion");
});

scenario("switching merging morphs one tree into the other", async (visit) => {
  const user = await visit();
  await user.open();
  await user.click("Off");
  await user.sees(".counts", /8 paths explored\s*8 covered/);
  assert.equal((await user.picture()).items, 16);
  await Promise.all([user.sees(".tree canvas:not([data-folding='0'])"), user.click("Exits")]);
  await user.sees(".counts", /1 path explored\s*8 covered/);
});

scenario(
  "the shape of the paper's Figures 4 and 5: four paths become one, with two merges",
  async (visit) => {
    const source = `#include <stdlib.h>
#include <string.h>
struct record { char name[8]; char *next; };
static int either(void) { return rand() % 2; }
static void good(void) {
    struct record r;
    if (either()) memcpy(r.name, "0123456789abcdef", sizeof r.name);
    else memcpy(r.name, "fedcba9876543210", sizeof r.name);
}
static void bad(void) {
    struct record r;
    if (either()) memcpy(r.name, "0123456789abcdef", sizeof r);
    else memcpy(r.name, "0123456789abcdef", sizeof r.name);
}
int main(void) { good(); bad(); return 0; }`;
    const user = await visit({ reducedMotion: "reduce" });
    const apart = await user.open(linkTo(source, { merge: "none", on_fault: "continue" }));
    assert.deepEqual([apart.paths, apart.merged, apart.findings], ["4", "0", "1"]);
    await user.click("Exits");
    const merged = await user.result();
    assert.deepEqual([merged.paths, merged.merged, merged.findings], ["1", "2", "1"]);
    await user.sees(".counts", /1 path explored\s*4 covered/);
  },
);

scenario(
  "joins are drawn as links and combined values as regions, and both cover every path",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(COUNTING, { merge: "join", defines: ["N=4"] }, { panels: ["merge"] }));
    await user.sees(".counts", /5 paths explored\s*16 covered/);
    assert.equal((await user.picture()).links, 6);
    await user.press("Home", "m");
    await user.sees(".twins .differs", "count");

    await user.click("Values");
    await user.sees(".counts", /1 path explored\s*16 covered/);
    assert.equal((await user.picture()).combined, 4);
    await user.press("Home", "m");
    await user.sees("[data-panel=merge]", /Combined.*count/);
  },
);

scenario("a tree of 2,000 nodes shows whole, and one of 100,000 is summarised", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(COUNTING, { merge: "none", defines: ["N=10"] }));
  const whole = await user.picture();
  assert.deepEqual([whole.items, whole.summaries], [2048, 0]);

  await user.click("Options");
  await user.page.getByLabel("Macros").fill("N=16");
  await user.press("Enter");
  assert.equal((await user.result()).paths, "65536");
  const large = await user.picture();
  assert.ok(large.items < 1000 && large.summaries > 0);

  // This is past the last recorded step, so the worker has to retrace the path.
  await user.click("Path condition");
  await user.click("Step back");
  await user.sees(".clauses li:nth-child(16)");
});
