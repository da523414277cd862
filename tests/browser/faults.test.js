// When something breaks, the page says so, keeps the text and the findings, and runs again.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { ENDLESS, HASH, NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

const LONG_RUN = linkTo(ENDLESS, { max_steps: 1e10 });

/** @param {import("./support/playground.js").Playground} user */
async function startLongRun(user) {
  await user.page.goto(user.url + LONG_RUN);
  await user.sees(".finding", "Division by zero");
  const worker = user.page.workers().find((worker) => worker.url().endsWith("engine-worker.js"));
  assert(worker);
  return worker;
}

/** @param {import("./support/playground.js").Playground} user */
async function assertRunsAgain(user) {
  await user.sees(".finding", "Division by zero");
  assert.equal(await user.text(), ENDLESS);
  await user.paste(NESTED);
  assert.equal((await user.result()).status, "done");
}

scenario("Stop ends a long run", async (visit) => {
  const user = await visit();
  await startLongRun(user);
  await user.click("Stop");
  assert.deepEqual(await user.result(), { status: "stopped" });
  await assertRunsAgain(user);
});

scenario("Stop ends a worker that is stuck, and its steps can still be inspected", async (visit) => {
  const user = await visit();
  const worker = await startLongRun(user);
  await worker.evaluate("void setTimeout(() => { for (;;); })");
  await user.click("Stop");
  assert.deepEqual(await user.result(), { status: "stopped" });
  await user.click("Inspect");
  await user.click(/^Division by zero/);
  await user.sees(".frame", "main");
  await assertRunsAgain(user);
});

scenario("the time limit ends a run as incomplete", async (visit) => {
  const user = await visit();
  const result = await user.open(linkTo("int main(void) { for (;;); }", { max_steps: 1e10, timeout: 1 }));
  assert.equal(result.verdict, "unknown");
  await user.sees(".finding", "out of time");
});

scenario("a crashed worker", async (visit) => {
  const user = await visit();
  const worker = await startLongRun(user);
  await worker.evaluate("void (performance.now = () => { throw new Error('a cosmic ray'); })");
  await user.sees(".notice", "crashed (a cosmic ray)");
  assert.deepEqual(await user.result(), { status: "error" });
  await assertRunsAgain(user);
});

scenario("a Z3 that fails to download, and then one that dies, never gives `safe`", async (visit) => {
  const user = await visit();
  const context = user.page.context();
  await context.route(/z3\.bin/, (route) => route.abort());
  assert.equal((await user.open(linkTo(HASH))).verdict, "unknown");
  await user.sees(".notice", "Z3 is not available");
  await context.unrouteAll();

  const dies = `;{ const real = initZ3; initZ3 = (options) => real(options).then((z3) =>
    Object.create(z3, { _Z3_eval_smtlib2_string: { value() { throw new Error("out of memory"); } } })); }`;
  await context.route(/z3-built\.js/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()) + dies });
  });
  await user.click("Run again");
  await user.sees(".notice", "out of memory");
  assert.equal((await user.result()).verdict, "unknown");
  await context.unrouteAll();

  await user.click("Run again");
  assert.equal((await user.result()).verdict, "faulty");
  assert.equal(await user.text(), HASH);
});

scenario(
  "the rest of the engine is fetched when a program needs it, and again if that fails",
  async (visit) => {
    const user = await visit();
    await user.page.context().route(/engine-rest/, (route) => route.abort());
    assert.equal((await user.open()).verdict, "safe");
    const rare = '#include <wchar.h>\nint main(void) { wchar_t s[2]; wcscpy(s, L"long"); }\n';
    await user.page.goto("about:blank");
    assert.equal((await user.open(linkTo(rare))).status, "error");
    await user.sees(".notice", "a part of it could not be downloaded");
    await user.page.context().unrouteAll();
    await user.click("Run again");
    assert.equal((await user.result()).verdict, "faulty");
  },
);

for (const [trouble, script] of Object.entries({
  forbidden:
    "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('no', 'SecurityError'); } })",
  full: "Storage.prototype.setItem = () => { throw new DOMException('no', 'QuotaExceededError'); }",
})) {
  scenario(`storage that is ${trouble}`, async (visit) => {
    const user = await visit();
    await user.page.addInitScript(script);
    await user.open();
    await user.paste(NESTED);
    await user.sees(".notice", "won’t let Pathfold save");
    await user.page.waitForURL(/#v1\//);
    await user.page.reload();
    assert.equal((await user.result()).verdict, "faulty");
    assert.equal(await user.text(), NESTED);
  });
}

scenario("markup in names and text stays text, under a policy that allows nothing inline", async (visit) => {
  const user = await visit();
  await user.open(linkTo({ "<i>a.c": "#error <i>look</i>\n", "b.c": "" }));
  await user.sees(".finding", /<i>a\.c:1.*<\s?i\s?>\s?look/);
  assert.equal(await user.page.locator("#app i").count(), 0);
  const policy = await user.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.match(policy ?? "", /^default-src 'none'/);
  assert.doesNotMatch(policy ?? "", /'unsafe-|\*|https?:/);
});

scenario("a link cannot make the page fetch a file, even of its own site", async (visit) => {
  const user = await visit();
  /** @type {string[]} */
  const fetched = [];
  user.page.context().on("request", (request) => fetched.push(request.url()));
  const address = `${user.url}licenses.txt`;
  await user.open(linkTo(`#include "${address}"`, { include_dirs: [user.url] }, { lesson: address }));
  await user.sees(".finding", "licenses.txt");
  assert(fetched.some((url) => url.endsWith(".wasm")) && !fetched.includes(address), `${fetched}`);
});
