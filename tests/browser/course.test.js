// Every lesson and every program of the gallery, in the page. `crates/course` checks their findings.

import assert from "node:assert/strict";

import { GALLERY, LESSONS, openExample } from "./support/course.js";
import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";
import { assertAllInView, assertInView } from "./support/view.js";

/** @param {Record<string, string | undefined>} result */
const counts = ({ verdict, paths, merged }) => ({ verdict, paths, merged });

/** @typedef {import("./support/playground.js").Playground} Playground */

const PROJECTORS = [
  { width: 1920, height: 1080 },
  { width: 1280, height: 720 },
];

/**
 * The innermost elements beside the lesson that hold a text, however it is spaced.
 * @param {Playground} user
 * @param {string} text
 */
function beside(user, text) {
  const words = text.split(" ").map((word) => word.replace(/[^\w]/g, "\\$&"));
  return user.page
    .locator(".top, .panes > :not(.lesson), .playbar")
    .getByText(new RegExp(words.join("\\s*")));
}

/**
 * Does one line of a `run` block, as the lesson tells its reader to.
 * @param {Playground} user
 * @param {{ verb: string, what: string }} line
 * @param {string} about
 */
function follow(user, { verb, what }, about) {
  const [name, value] = what.split(" = ");
  if (verb === "shows") return assertInView(beside(user, what), about);
  if (verb === "hides") return user.page.locator(".drawer", { hasText: what }).waitFor({ state: "detached" });
  if (verb === "type") return user.page.getByLabel(name, { exact: true }).fill(value);
  if (verb === "press") return user.press(what);
  return user.click(new RegExp(`^${what}( |$)`));
}

/**
 * Sizes are shares of the screen, since a projector shows any number of pixels on the same wall.
 * @param {Playground} user
 * @param {string} about
 */
async function assertLegible(user, about) {
  const picture = await user.picture();
  const { pictures, code, text, scrolls } = await user.editor.evaluate((editor) => {
    const size = (/** @type {Element} */ it) =>
      (720 * parseFloat(getComputedStyle(it).fontSize)) / innerHeight;
    const canvases = [...document.querySelectorAll(".stage > canvas")];
    const hasText = (/** @type {Element} */ it) =>
      [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
    return {
      pictures:
        canvases.reduce((sum, it) => sum + it.clientWidth * it.clientHeight, 0) / innerWidth / innerHeight,
      code: size(editor),
      text: Math.min(...[...document.querySelectorAll(".page *")].filter(hasText).map(size)),
      scrolls: document.body.scrollHeight > innerHeight || document.body.scrollWidth > innerWidth,
    };
  });
  assert.ok(pictures >= 0.16, `${about}: the pictures have ${pictures} of the screen`);
  assert.ok(code >= 19.9, `${about}: code has ${code} of 720 lines`);
  assert.ok(text >= 14, `${about}: some text has ${text} of 720 lines`);
  // A large tree is drawn as a shape, without text.
  assert.ok(
    picture.textSize === 0 || picture.textSize >= 16,
    `${about}: the tree's text is ${picture.textSize} px`,
  );
  assert.equal(scrolls, false, about);
  for (const selector of [
    ".experiment[aria-current]",
    ".verdict p",
    ".narration",
    ".panel",
    ".prompt",
    ".current-line",
  ]) {
    const found = user.page.locator(selector);
    if ((await found.count()) > 0) await assertAllInView(found, about);
  }
}

for (const [index, { title, experiments }] of LESSONS.entries()) {
  scenario(`on a projector and without Z3, each button of ${title} shows what it says`, async (visit) => {
    const user = await visit({ reducedMotion: "reduce", viewport: PROJECTORS[1] });
    await user.page.context().route(/z3-/, (route) => route.abort());
    await user.open(linkTo("", {}, { lesson: LESSONS[index - 1]?.name }));
    await user.press("p");
    if (index === 0) await user.click("Lessons");
    await user.click(index === 0 ? title : `Next: ${title}`);
    await user.sees(".lesson h2", title);
    assert.equal(await user.page.locator(".lesson details[open]").count(), 0);
    await user.page
      .locator(".lesson details")
      .evaluateAll((all) => all.forEach((it) => it.toggleAttribute("open")));
    for (const { label, expected, script } of experiments) {
      await user.click(label);
      await user.sees(".experiment[aria-current]", label);
      assert.deepEqual(counts(await user.result()), expected, label);
      for (const viewport of PROJECTORS) {
        await user.page.setViewportSize(viewport);
        const about = `${label}, at ${viewport.width}`;
        await follow(user, script[0], about);
        await assertLegible(user, about);
      }
      for (const line of script.slice(1)) await follow(user, line, label);
    }
  });
}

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
