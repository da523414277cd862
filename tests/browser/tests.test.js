// The Tests panel: coverage in the source, the list of tests, and the download.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const SHARE = `int share(int guests) {
    if (guests > 12)
        return 0;
    if (guests > 20)
        return -1;
    if (guests - 2 > 10)
        return -2;
    return 12 / guests;
}`;

scenario("the panel has the tests, marks their coverage, and saves them", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(SHARE, { merge: "values" }, { panels: ["tests"] }));
  await user.sees(".tallies", /Branches 4 of 5 and 1 unreachable/);
  await user.sees(".cm-content .dead", "return -1");
  await user.sees(".cm-content .missed-line", "return -2");
  await user.sees(".tests .faulty", "division by zero on line 8");

  await user.click(/^1 guests = 13/);
  await user.sees(".traced-line", "return 0");
  const [download] = await Promise.all([
    user.page.waitForEvent("download"),
    user.click("Download the suite"),
  ]);
  const archive = await readFile(await download.path(), "latin1");
  assert.match(download.suggestedFilename(), /-tests\.zip$/);
  for (const part of ["tests/tests.c", "tests/test-0001.json", "end_of_record", "12 / guests"]) {
    assert.ok(archive.startsWith("PK") && archive.includes(part), part);
  }
});
