// Static reports, and following paths to judge them.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const REGISTRY = await readFile(new URL("../../fixtures/triage/registry.c", import.meta.url), "utf8");

scenario("a report is refuted as written, and confirmed with one comparison flipped", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(REGISTRY));
  await user.click("Inspect");
  await user.click("Reports");
  await user.click(/^refuted Use after free/);
  await user.sees(".verdict", "Refuted");
  await user.sees(".graph [aria-pressed=true]", "Value flow");
  assert.ok((await user.picture("graph")).items > 2);
  await user.sees(".conflicting");
  await user.click("Outline");
  await user.sees(".outline", "The call of get_table is skipped");

  await user.paste(REGISTRY.replace("error != 0", "error == 0"));
  await user.sees(".verdict", "Confirmed");
  await user.page.locator(".steps button").last().click();
  await user.sees(".current-line", "return stored->key");

  const friend = await visit();
  await friend.open(new URL(await user.share()).hash);
  await friend.sees(".report[aria-expanded=true]", "confirmed");
  await friend.sees(".current-line", "return stored->key");
  await friend.click("Close the panels");
  assert.equal((await friend.result()).verdict, "faulty");
});

scenario("a SARIF file's reports are judged, stay text, and travel in the link", async (visit) => {
  const source = "int main(void) {\n    int *p = 0;\n    return *p;\n}";
  const physicalLocation = { artifactLocation: { uri: "main.c" }, region: { startLine: 3, startColumn: 12 } };
  const result = {
    ruleId: "core.NullDereference",
    message: { text: "Dereference of null pointer <b>p</b>" },
    locations: [{ physicalLocation }],
  };
  const sarif = { version: "2.1.0", runs: [{ tool: { driver: { name: "clang" } }, results: [result] }] };
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(source));
  await user.drop("broken.sarif", "{");
  await user.sees("[data-panel=reports] .faulty");
  await user.drop("clang.sarif", JSON.stringify(sarif));
  await user.sees(".report", /confirmed.*<b>p<\/b>/);
  assert.equal(await user.text(), source);

  const friend = await visit();
  await friend.open(new URL(await user.share()).hash);
  await friend.sees("[data-panel=reports]", /confirmed.*From clang.sarif/);
});
