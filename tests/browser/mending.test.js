// What the page refuses or cannot finish, and the way on from there.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { serve } from "../../www/server.js";
import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

const COINS = `int nondet_int(void);
int main(void) {
    int heads = 0;
    for (int i = 0; i < 40; i++)
        if (nondet_int())
            heads = 1;
    return heads;
}`;

scenario("a refused option or file name leaves its box, and its banner goes", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo({ "main.c": NESTED, "more.c": "" }, {}, { panels: ["options"] }));
  for (const [label, text, kept, banner] of [
    ["Loop bound", "many", "", "not a value"],
    ["Time limit (s)", "9999", "600", "held to 600"],
    ["Entry function", "nowhere", "", "no function named"],
    ["File name", "more.c", "main.c", "already"],
  ]) {
    await user.result();
    await user.page.getByLabel(label).fill(text);
    await user.press("Enter");
    await user.sees(".notice:only-child", banner);
    assert.equal(await user.page.getByLabel(label).inputValue(), kept);
  }
  await user.page.getByLabel("Loop bound").fill("8");
  await user.press("Enter");
  await user.page.locator(".notice").waitFor({ state: "detached" });
});

scenario(
  "a pasted program has its own entry and merge mode, and its errors lead to their places",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(
      linkTo("long f(long first, long second) { return first > second; }", { entry: "f", merge: "none" }),
    );
    await user.paste(COINS.replace("heads = 1", "heads = tails"));
    await user.sees(".merging [aria-pressed=true]", "Values");
    await user.click(/^Error/);
    await user.drawn();
    await user.page.keyboard.type("1; // ");
    await user.sees("body[data-verdict=safe] .cm-line", "heads = 1; // tails");
  },
);

scenario("a run that drags offers stronger merging, and a cut offers its remedy", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  // Without a bound, a proof would end the run.
  await user.page.goto(user.url + linkTo(COINS, { merge: "none", loop_bound: 64 }));
  await user.click("Switch merging to Values");
  await user.sees("body[data-verdict=safe]");

  await user.open(linkTo(COINS, { merge: "values", max_steps: 100 }));
  assert.doesNotMatch(await user.page.locator(".findings").innerText(), /--/);
  await user.click("Raise “Most steps” to 1,000");
  await user.sees("body[data-verdict=safe]");
});

scenario("a sandboxed frame says what it needs", async (visit) => {
  const user = await visit();
  const root = await mkdtemp(join(tmpdir(), "pathfold-sandbox-"));
  const frames = ["allow-scripts", ""].map(
    (flags) => `<iframe sandbox="${flags}" src="${user.url}"></iframe>`,
  );
  await writeFile(join(root, "index.html"), frames.join(""));
  const course = await serve({ root });
  try {
    await user.page.goto(course.url);
    for (const index of [0, 1]) {
      const frame = user.page.locator("iframe").nth(index).contentFrame();
      await frame
        .locator("p", { hasText: /cannot start.*allow-same-origin/s })
        .locator("visible=true")
        .waitFor();
    }
  } finally {
    course.close();
    await rm(root, { recursive: true });
  }
});
