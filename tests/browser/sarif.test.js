// Another tool's reports about a program of several files, as it is edited.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const FILES = {
  "main.c": `#include <stdlib.h>
int nondet_int(void);
void release(int *block, int mode);
int main(void) {
    int *block = malloc(sizeof *block);
    *block = 1;
    release(block, nondet_int());
    return *block;
}`,
  "release.c": `#include <stdlib.h>
void release(int *block, int mode) {
    int *other = 0;
    if (mode == 1)
        other = block;
    else
        free(block);
    if (mode == 1)
        *other = 2;
}`,
};

/**
 * A log with one result, as Clang writes one for each source.
 * @param {keyof FILES} name
 * @param {string} ruleId
 * @param {string} text
 * @param {number} startLine
 */
function log(name, ruleId, text, startLine) {
  const artifactLocation = { uri: `file:///home/student/work/${name}` };
  const locations = [{ physicalLocation: { artifactLocation, region: { startLine } } }];
  const artifacts = [{ location: artifactLocation, length: FILES[name].length }];
  const run = {
    tool: { driver: { name: "clang" } },
    artifacts,
    results: [{ ruleId, message: { text }, locations }],
  };
  return JSON.stringify({ version: "2.1.0", runs: [run] });
}

scenario(
  "SARIF files add up, follow edits, go stale, and are exported with their verdicts",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(FILES));
    await user.drop("main.sarif", log("main.c", "unix.Malloc", "Use of memory after it is freed", 8));
    await user.drop(
      "release.sarif",
      log("release.c", "core.NullDereference", "Dereference of null pointer", 9),
    );
    await user.sees(".report", /refuted.*release.c:9/);
    await user.paste(`\n\n${FILES["main.c"]}`);
    await user.sees(".report", /confirmed.*main.c:10/);
    await user.result();

    const [download] = await Promise.all([
      user.page.waitForEvent("download"),
      user.click("Verdicts as SARIF"),
    ]);
    const { runs } = JSON.parse(await readFile(await download.path(), "utf8"));
    const verdicts = [0, 1].map((run) => runs[run].results[0].properties.pathfold.verdict);
    assert.deepEqual(verdicts, ["confirmed", "refuted"]);

    await user.click(/^confirmed/);
    await user.click(/^mode == 1 is false release.c:4/);
    await user.sees(".narration", "“false”");
    await user.click("Control flow");
    await user.open(new URL(await user.share()).hash);
    await user.sees(".report[aria-expanded=true]", /confirmed.*main.c:10/);
    await user.sees(".graph [aria-pressed=true]", "Control flow");

    await user.click("main.c");
    await user.paste(FILES["main.c"].replace("return *block", "return block[0]"));
    await user.sees(".evidence", "has been edited");
    await user.sees(".report", /stale.*main.c:8/);
  },
);
