// The site without a network, its replacement by a new version, and Z3 on small devices.

import assert from "node:assert/strict";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { DIST } from "../../www/server.js";
import { linkTo } from "./support/playground.js";
import { HASH } from "./support/programs.js";
import { hostCopy, release } from "./support/release.js";
import { scenario } from "./support/site.js";

/** @typedef {import("./support/playground.js").Playground} Playground */

/**
 * Has a user visit a copy of the site, on a server that the test may stop.
 * @param {Playground} user
 * @param {(site: { root: string, stop: () => void }) => Promise<void>} body
 */
async function withOwnSite(user, body) {
  const site = await hostCopy();
  try {
    user.url = site.url;
    await user.open();
    await user.sees("html[data-offline]");
    await body(site);
  } finally {
    await site.remove();
  }
}

/** @param {Playground} user */
const version = (user) =>
  user.page.evaluate(() => getComputedStyle(document.body).getPropertyValue("--version"));

/** @param {Playground} user */
const storedFolders = async (user) =>
  (await user.page.evaluate(() => caches.keys())).map((name) => name.split("/").at(-2)).sort();

scenario("after one visit the site works offline, Z3 included", async (visit) => {
  const user = await visit({ serviceWorkers: "allow" });
  await withOwnSite(user, async ({ stop }) => {
    await user.click("Open");
    await user.page.locator(".menu").getByText("Ready for offline use").waitFor();
    stop();
    await user.page.goto("about:blank");
    assert.equal((await user.open(`?embed${linkTo(HASH)}`)).verdict, "faulty");
    await user.open();
    assert((await user.picture("graph")).items > 0);
  });
});

scenario("a new version replaces the old one whole, and keeps Z3", async (visit) => {
  const user = await visit({ serviceWorkers: "allow" });
  await withOwnSite(user, async ({ root, stop }) => {
    const [, z3] = await storedFolders(user);
    const next = await release(root);
    await rm(join(root, z3 ?? ""), { recursive: true });
    await user.page.reload();
    await user.sees("html[data-offline]");
    assert.equal(await version(user), "next");
    assert.deepEqual(await storedFolders(user), [next, z3]);

    stop();
    await user.page.goto("about:blank");
    assert.equal((await user.open(linkTo(HASH))).verdict, "faulty");
    assert.equal(await version(user), "next");
  });
});

scenario("an upgrade that brings a new Z3 keeps the draft, the settings and the step", async (visit) => {
  const user = await visit({ serviceWorkers: "allow" });
  await withOwnSite(user, async ({ root, stop }) => {
    await user.paste(HASH);
    await user.click(/^Failed assertion/);
    await user.press("t");
    await user.sees("html[data-theme=dark] .finding.selected");
    await release(root, { hasNewZ3: true });
    await user.page.reload();
    await user.sees("html[data-offline][data-theme=dark] .finding.selected");
    assert.deepEqual(await storedFolders(user), ["app-next", "z3-next"]);

    stop();
    assert.equal((await user.open()).verdict, "faulty");
    assert.deepEqual([await user.text(), await version(user)], [HASH, "next"]);
  });
});

scenario("a tab of the old version keeps its own files", async (visit) => {
  const user = await visit({ serviceWorkers: "allow" });
  await withOwnSite(user, async ({ root }) => {
    await release(root);
    const newer = await user.page.context().newPage();
    await newer.goto(user.url);
    await newer.locator("html[data-offline]").waitFor();
    // The chart starts another worker, from a folder that the server no longer has.
    await user.page.bringToFront();
    await user.click("Inspect");
    await user.click("Compare merging");
    await user.sees(".chart[aria-busy=false]", "Off 8");
    assert.equal(await version(user), "");
  });
});

scenario("a version that arrives in part is not used", async (visit) => {
  const user = await visit({ serviceWorkers: "allow" });
  await withOwnSite(user, async ({ root, stop }) => {
    await rm(join(root, await release(root), "engine-worker_bg.wasm"));
    const fate = await user.page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      await registration.update();
      const worker = registration.installing;
      if (worker) await new Promise((resolve) => (worker.onstatechange = resolve));
      return worker?.state ?? "redundant";
    });
    assert.equal(fate, "redundant");
    stop();
    await user.page.reload();
    assert.deepEqual([(await user.result()).verdict, await version(user)], ["safe", ""]);
  });
});

for (const [mebibytes, verdict] of /** @type {const} */ ([
  [128, "faulty"],
  [64, "unknown"],
])) {
  scenario(`on a device that gives Z3 ${mebibytes} MiB, a hard program is ${verdict}`, async (visit) => {
    const user = await visit();
    const stingy = `WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct(Memory, [limits]) {
      if (limits.maximum > ${mebibytes * 16}) throw new RangeError("could not allocate memory");
      return new Memory(limits); } });`;
    await user.page.context().route(/engine-worker\.js/, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: stingy + (await response.text()) });
    });
    assert.equal((await user.open(linkTo(HASH))).verdict, verdict);
    if (verdict === "unknown") await user.sees(".notice", "128 MiB of memory");
  });
}

scenario("a wrong file in Z3’s place is neither run nor kept", async (visit) => {
  const user = await visit();
  await user.page
    .context()
    .route(/z3\.bin/, (route) => route.fulfill({ body: "<h1>Log in to this network</h1>" }));
  assert.equal((await user.open(linkTo(HASH))).verdict, "unknown");
  await user.page.context().unrouteAll();
  await user.page.reload();
  assert.equal((await user.result()).verdict, "faulty");
});

test("Z3 is about 8 MB on the host's disk, and no file is over 25 MiB", async () => {
  for (const name of await readdir(DIST, { recursive: true })) {
    const { size } = await stat(join(DIST, name));
    assert(size < (name.endsWith("z3.bin") ? 8.5e6 : 25 << 20), `${name} has ${size} bytes`);
  }
});

test("the site carries the licence notices of what it bundles", async () => {
  const notices = await readFile(join(DIST, "licenses.txt"), "utf8");
  for (const name of ["z3-solver", "@codemirror/view", "@fontsource/ibm-plex-mono", "lang-c"])
    assert.match(notices, new RegExp(`^${name} v\\S+$`, "m"), `no notice is headed ${name}`);
  // Its package has no notice of its own.
  assert.match(notices, /^yew v\S+: MIT OR Apache-2.0$/m);
  assert.match(notices, /Copyright \(c\) Microsoft/);
});
