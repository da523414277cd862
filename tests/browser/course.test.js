// Every lesson and every program of the gallery, in the page. `crates/course` checks their findings.

import assert from "node:assert/strict";

import { GALLERY, LESSONS, openExample } from "./support/course.js";
import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

/** @param {Record<string, string | undefined>} result */
const counts = ({ verdict, paths, merged }) => ({ verdict, paths, merged });

scenario("each button of each lesson shows what the lesson says, without Z3", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.page.context().route(/z3-/, (route) => route.abort());
  await user.open();
  await user.click("Lessons");
  for (const [index, { title, experiments }] of LESSONS.entries()) {
    await user.click(index === 0 ? title : `Next: ${title}`);
    await user.sees(".lesson h2", title);
    assert.equal(await user.page.locator(".lesson details[open]").count(), 0);
    for (const answer of await user.page.locator(".lesson summary").all()) await answer.click();
    for (const { label, expected, shows } of experiments) {
      await user.click(label);
      await user.sees(".experiment[aria-current]", label);
      assert.deepEqual(counts(await user.result()), expected, label);
      for (const text of shows) await user.sees(".page > :not(.lesson)", text);
    }
  }
});

scenario("a lesson stays through edits, travels in links, and leaves the draft alone", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  await user.click("Lessons");
  await user.click(LESSONS[2].title);
  await user.paste(NESTED);
  await user.sees("body[data-verdict=faulty]");

  const friend = await visit();
  await friend.page.goto(await user.share());
  await friend.sees(".lesson h2", LESSONS[2].title);
  assert.equal(await friend.text(), NESTED);
  await friend.click("Close the lesson");
  await friend.page.locator(".lesson").waitFor({ state: "detached" });

  await user.click(LESSONS[2].experiments[0].label);
  await user.sees("body[data-verdict=safe]");
  await user.page.goBack();
  await user.sees("body[data-verdict=faulty]");
  assert.equal(await user.text(), NESTED);
});

scenario("on a phone, a lesson's button brings its panel into view", async (visit) => {
  const user = await visit({
    reducedMotion: "reduce",
    viewport: { width: 390, height: 844 },
    hasTouch: true,
  });
  await user.open();
  await user.click("Lessons");
  await user.click("Path conditions");
  await user.click("Look at the variables");
  await user.page.waitForFunction(() => {
    const top = document.querySelector(".panel")?.getBoundingClientRect().top ?? -1;
    return top >= 0 && top < innerHeight / 2;
  });
  assert.equal(await user.page.evaluate(() => document.documentElement.scrollWidth), 390);
});

scenario("a link to a lesson that this version lacks still opens its program", async (visit) => {
  const user = await visit();
  assert.equal((await user.open(linkTo(NESTED, {}, { lesson: "from-the-future" }))).verdict, "faulty");
  assert.equal(await user.page.locator(".lesson").count(), 0);
});

scenario("each program of the gallery gives its result", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  for (const { label, expected } of GALLERY)
    assert.deepEqual(counts(await openExample(user, label)), expected, label);
});
