// A copy of the site on a server of its own, which a test may stop or bring to a new version.

import { appendFile, cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { DIST, serve } from "../../../www/server.js";

export async function hostCopy() {
  const root = await mkdtemp(join(tmpdir(), "pathfold-site-"));
  await cp(DIST, root, { recursive: true });
  const { url, close: stop } = await serve({ root, prefix: "/notes/" });
  const remove = () => {
    stop();
    return rm(root, { recursive: true });
  };
  return { root, url, stop, remove };
}

/**
 * Turns the site into a later version, as a new build would. Its style has `--version: next`. Returns its folder.
 * @param {string} root
 * @param {{ hasNewZ3?: boolean }} changes
 */
export async function release(root, { hasNewZ3 = false } = {}) {
  const app = await renameFolder(root, "app", [""]);
  await appendFile(join(root, app, "main.css"), ":root { --version: next; }");
  if (hasNewZ3) await renameFolder(root, "z3", ["", app]);
  return app;
}

/**
 * @param {string} root
 * @param {string} kind
 * @param {string[]} referrers the folders whose pages and scripts hold the name
 */
async function renameFolder(root, kind, referrers) {
  const [old, next] = [
    (await readdir(root)).find((name) => name.startsWith(`${kind}-`)) ?? "",
    `${kind}-next`,
  ];
  await rename(join(root, old), join(root, next));
  for (const folder of referrers) {
    for (const name of (await readdir(join(root, folder))).filter((name) => /\.(html|js)$/.test(name))) {
      const path = join(root, folder, name);
      await writeFile(path, (await readFile(path, "utf8")).replaceAll(old, next));
    }
  }
  return next;
}
