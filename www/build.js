// Trunk's post-build hook. It bundles the scripts and styles around the wasm modules, and puts
// them all in one folder that is named after its contents, so that no cache can mix two versions.

import { createHash } from "node:crypto";
import { copyFile, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";

import { cutSection } from "./cut-section.js";
import { packZ3 } from "./pack-z3.js";
import { openGlue, splitEngine } from "./split-engine.js";

const www = dirname(fileURLToPath(import.meta.url));
const site = process.env.TRUNK_STAGING_DIR ?? "";
if (!site) throw new Error("Run `trunk build`, which calls this script.");
const app = join(site, "app");
const glue = join(site, "engine-worker.js");
const isRelease = process.env.TRUNK_PROFILE === "release";

const z3 = await packZ3(site);
await openGlue(glue);
await bundle({ ...z3, folder: `../${z3.folder}/` });
if (isRelease) {
  await splitEngine({
    wasm: join(site, "engine-worker_bg.wasm"),
    glue,
    rest: join(app, "engine-rest.wasm"),
    www,
  });
}
await cutSection(join(site, "page_bg.wasm"), "course", join(app, "course.json"));
for (const name of ["page", "engine-worker"]) await moveWasm(name);
await copyFile(join(www, "icon.svg"), join(app, "icon.svg"));
await addServiceWorker(await nameAfterContents(), z3.folder);

/** @param {{ folder: string, bytes: number }} z3 */
async function bundle(z3) {
  /** @type {esbuild.BuildOptions} */
  const shared = {
    absWorkingDir: www,
    outdir: app,
    entryNames: "[name]",
    assetNames: "[name]",
    bundle: true,
    minify: isRelease,
    target: ["es2022", "chrome111", "firefox115", "safari16.4"],
    loader: { ".woff2": "file" },
    // wasm-bindgen lists a module once for each thing that is imported from it.
    logOverride: { "duplicate-object-key": "silent" },
    alias: {
      "pathfold-host": "./src/host.ts",
      "pathfold-worker-host": "./src/workers/worker-host.ts",
      "pathfold-page": join(site, "page.js"),
      "pathfold-worker": glue,
    },
  };
  const define = { Z3: JSON.stringify(z3) };
  await esbuild.build({ ...shared, define, format: "esm", entryPoints: ["src/main.ts", "styles/main.css"] });
  await esbuild.build({ ...shared, format: "iife", entryPoints: ["src/origin.ts"] });
  // Classic workers, since Z3's script can only be loaded with `importScripts`.
  /** @type {esbuild.BuildOptions} */
  const worker = { ...shared, define: { ...define, "import.meta.url": "location.href" }, format: "iife" };
  const entryPoints = ["src/workers/layout-worker.ts", "src/workers/engine-worker.ts"];
  await esbuild.build({ ...worker, entryPoints });
}

/** @param {string} name */
async function moveWasm(name) {
  await rename(join(site, `${name}_bg.wasm`), join(app, `${name}_bg.wasm`));
  await rm(join(site, `${name}.js`));
}

async function nameAfterContents() {
  const hash = createHash("sha256");
  for (const name of (await readdir(app)).sort()) {
    hash.update(name).update(await readFile(join(app, name)));
  }
  const folder = `app-${hash.digest("hex").slice(0, 12)}`;
  await rename(app, join(site, folder));
  const index = join(site, "index.html");
  await writeFile(index, (await readFile(index, "utf8")).replaceAll('="app/', `="${folder}/`));
  return folder;
}

/**
 * It stands beside `index.html`, since a service worker only serves what is at or below its own folder.
 * @param {string} app
 * @param {string} z3
 */
async function addServiceWorker(app, z3) {
  await esbuild.build({
    absWorkingDir: www,
    entryPoints: ["src/offline/service-worker.ts"],
    outdir: site,
    bundle: true,
    define: { SITE: JSON.stringify({ app, z3, files: await readdir(join(site, app)) }) },
  });
}
