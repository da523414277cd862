// axe-core must find nothing serious, in either theme and in each part of the page.

import assert from "node:assert/strict";

import { loadAxe } from "../../www/test-tools.js";
import { LESSONS } from "./support/course.js";
import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

const AXE = await loadAxe();

/**
 * @param {import("./support/playground.js").Playground} user
 * @param {string} [selector] the part to look at
 * @returns {Promise<string[]>}
 */
async function violations(user, selector = "html") {
  if (await user.page.evaluate("typeof axe === 'undefined'")) await user.page.evaluate(AXE);
  return user.page
    .evaluate(`axe.run(${JSON.stringify(selector)}, { resultTypes: ["violations"], preload: false })
    .then(({ violations }) => violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html + " " + node.failureSummary)))`);
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  scenario(`the ${colorScheme} page, its panels, menus and lessons pass axe`, async (visit) => {
    // Wide enough for every panel to show, since axe skips the contrast of what is scrolled out of view.
    const user = await visit({
      colorScheme,
      reducedMotion: "reduce",
      viewport: { width: 3800, height: 1800 },
    });
    await user.open(
      linkTo(
        NESTED,
        {},
        { panels: ["state", "path", "solver", "log", "merge", "compare", "input", "outline", "options"] },
      ),
    );
    await user.click(/^Division by zero/);
    await user.sees(".query");
    await user.sees(".chart[aria-busy=false]");
    const found = await violations(user);

    await user.page.setViewportSize({ width: 1440, height: 860 });
    for (const buttons of [["Open"], ["Open", /^Gallery/], ["Present"], ["Share"], ["Go to"], ["Lessons"]]) {
      await user.press("Escape");
      for (const button of buttons) await user.click(button);
      found.push(...(await violations(user, ".menu")));
    }

    await user.click(LESSONS[8].title);
    await user.click("See why they merge");
    await user.page.locator(".lesson summary").first().click();
    await user.sees(".twins");
    found.push(...(await violations(user)));
    await user.press("Escape");
    await user.click("Present");
    await user.click(/^Steer by hand/);
    await user.sees(".prompt", "Which side?");
    assert.deepEqual([...found, ...(await violations(user, ".prompt"))], []);
  });
}

scenario("a phone, an error and the embedded view pass axe", async (visit) => {
  const user = await visit({
    reducedMotion: "reduce",
    viewport: { width: 390, height: 844 },
    hasTouch: true,
  });
  await user.open(linkTo("int main(void) { return “1”; }", {}, { lesson: "overflow" }));
  const found = await violations(user);
  await user.open(`?embed${linkTo(NESTED)}`);
  assert.deepEqual([...found, ...(await violations(user))], []);
});

scenario("the Proof panel passes axe in both themes", async (visit) => {
  const user = await visit({ reducedMotion: "reduce", viewport: { width: 1920, height: 1800 } });
  const counting = "int main(void) { int n = 0; while (__VERIFIER_nondet_bool()) n++; assert(n >= 0); }";
  await user.open(linkTo(counting, { merge: "none" }, { panels: ["proof"] }));
  await user.sees(".felling");
  const found = await violations(user, ".panes");
  await user.press("t");
  assert.deepEqual([...found, ...(await violations(user, ".panes"))], []);
});
