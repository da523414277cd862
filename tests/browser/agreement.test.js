// The page and the command line run on different machines, and must judge alike.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const CLI =
  process.env.PATHFOLD_CLI ?? fileURLToPath(new URL("../../target/debug/pathfold", import.meta.url));

/** Triage knows no floats, so it has a trace that no run confirms. */
const NEEDS_FLOATS = `#include <stdlib.h>
int pick(void) {
    int slot = 0, *p = &slot;
    double half = 0.5;
    if (rand()) p = 0;
    if (rand() > 1 && half > 1) return *p;
    return 0;
}
`;

const PROGRAMS = {
  likely: NEEDS_FLOATS,
  refuted: await readFile(new URL("../../fixtures/triage/registry.c", import.meta.url), "utf8"),
  confirmed: await readFile(new URL("../../fixtures/triage/registry_flipped.c", import.meta.url), "utf8"),
};

/** @param {string} source */
async function judgedByCommandLine(source) {
  const cwd = await mkdtemp(join(tmpdir(), "pathfold-"));
  await writeFile(join(cwd, "main.c"), source);
  const { stdout } = spawnSync(CLI, ["triage", "main.c", "--format", "sarif"], { cwd, encoding: "utf8" });
  await rm(cwd, { recursive: true });
  return JSON.parse(stdout).runs[0].results;
}

for (const [verdict, source] of Object.entries(PROGRAMS)) {
  scenario(`a ${verdict} report has the same reason and trace as on the command line`, async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    // The plain check comes first and may have millions of paths. Triage has a budget of its own.
    await user.open(linkTo(source, { max_steps: 1000 }));
    await user.click("Inspect");
    await user.click("Reports");
    await user.sees(".report", verdict);
    const [download] = await Promise.all([
      user.page.waitForEvent("download"),
      user.click("Verdicts as SARIF"),
    ]);
    const { results } = JSON.parse(await readFile(await download.path(), "utf8")).runs[0];
    assert.deepEqual(results, await judgedByCommandLine(source));
  });
}
