// The links and the local storage that the first release wrote, in `fixtures/version-1`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

import { scenario } from "./support/site.js";

/** @param {string} name */
const frozen = (name) =>
  JSON.parse(readFileSync(new URL(`../../fixtures/version-1/${name}`, import.meta.url), "utf8"));

/** @param {string} link */
const contents = (link) =>
  JSON.parse(inflateSync(Buffer.from(link.split("#v1/")[1], "base64url")).toString());

/**
 * Later versions may add fields.
 * @param {unknown} value
 * @param {unknown} old
 * @returns {unknown}
 */
function withoutNewFields(value, old) {
  if (!(value instanceof Object && old instanceof Object)) return value;
  const part = (/** @type {string | number} */ key) =>
    withoutNewFields(Reflect.get(value, key), Reflect.get(old, key));
  if (Array.isArray(value)) return value.map((_, index) => part(index));
  return Object.fromEntries(Object.keys(old).map((key) => [key, part(key)]));
}

for (const { about, link, result, shows } of frozen("links.json")) {
  scenario(`a link with ${about}`, async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    assert.deepEqual(withoutNewFields(await user.open(link), result), result);
    for (const [selector, text] of Object.entries(shows)) await user.sees(selector, text);
    assert.deepEqual(withoutNewFields(contents(await user.share()), contents(link)), contents(link));
  });
}

scenario("drafts and settings", async (visit) => {
  /** @type {Record<string, string>} */
  const storage = frozen("storage.json");
  const user = await visit({ reducedMotion: "reduce" });
  await user.page.addInitScript((items) => {
    if (location.host) Object.assign(localStorage, items);
  }, storage);
  await user.open();
  await user.sees("html[data-theme=dark][data-projector] .cm-line", "The newer draft");

  for (const [key, value] of Object.entries(storage).filter(([key]) => key.includes(".draft."))) {
    const { request } = JSON.parse(value);
    await user.click("Open");
    await user.click(new RegExp(`^${request.files[0].text.match(/^\/\/ (.*)/)[1]}`));
    assert.equal((await user.result()).verdict, "faulty", key);
    assert.deepEqual(withoutNewFields(contents(await user.share()).request, request), request);
  }
});
