// Cuts the engine's wasm in two with Binaryen's wasm-split. The functions that a few plain programs call come with
// the page. The rest is fetched when one of them is first called: see `src/workers/engine-code.ts`.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import * as esbuild from "esbuild";

const FEATURES = ["--enable-bulk-memory", "--enable-nontrapping-float-to-int", "--enable-reference-types"];
/** From the gallery. The first is the one that the page opens on. All of the gallery would add 200 kB. */
const PROGRAMS = ["three-calls.c", "overrun-in-struct.c", "good-and-bad.c", "triangle.c", "early-return.c"];
/** Slices of work for each program. With `TICK`, enough for its first result. */
const SLICES = 30;
/** Milliseconds that pass with each look at the clock. A real clock would make each build differ. */
const TICK = 1;

/**
 * Lets the worker add imports of its own, for which wasm-bindgen's glue has no option.
 * @param {string} glue
 */
export async function openGlue(glue) {
  const names = "__wbg_get_imports as imports, __wbg_load as instantiate, __wbg_finalize_init as adopt";
  await writeFile(glue, `\nexport { ${names} };\n`, { flag: "a" });
}

/**
 * @param {{ wasm: string, glue: string, rest: string, www: string }} files
 */
export async function splitEngine({ wasm, glue, rest, www }) {
  if (spawnSync("wasm-split", ["--version"]).error) {
    console.warn("Without wasm-split, of the package `binaryen`, a first visit downloads the whole engine.");
    return;
  }
  const scratch = await mkdtemp(join(tmpdir(), "pathfold-"));
  const [counting, script, profile] = ["counting.wasm", "engine.mjs", "profile"].map((it) =>
    join(scratch, it),
  );
  try {
    execFileSync("wasm-split", [...FEATURES, "--instrument", wasm, "-o", counting]);
    const alias = { "pathfold-worker-host": join(www, "src/workers/worker-host.ts") };
    const define = { "performance.now": "tick", postMessage: "Object" };
    const banner = { js: `let time = 0; const tick = () => (time += ${TICK});` };
    await esbuild.build({
      entryPoints: [glue],
      outfile: script,
      bundle: true,
      format: "esm",
      alias,
      define,
      banner,
    });
    await writeFile(profile, await rehearse(script, counting, join(www, "examples")));
    execFileSync("wasm-split", [...FEATURES, wasm, "--profile", profile, "-o1", wasm, "-o2", rest]);
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/**
 * Does with each program what the page does before its user acts, and gives the record of what was called.
 * @param {string} script
 * @param {string} wasm
 * @param {string} gallery
 */
async function rehearse(script, wasm, gallery) {
  const { initSync, Engine, defaultOptions } = await import(pathToFileURL(script).href);
  const exports = initSync({ module: await readFile(wasm) });
  const engine = new Engine();
  const usual = JSON.parse(defaultOptions());
  const send = (/** @type {unknown} */ command) => engine.command(JSON.stringify(command));
  for (const name of PROGRAMS) {
    const files = [{ name, text: await readFile(join(gallery, name), "utf8") }];
    for (const options of [usual, { ...usual, merge: "exit" }]) {
      send({ Load: { run: 1, request: { files, options }, task: "Record", stage: null } });
      for (let slice = 0; slice < SLICES && engine.work(); slice++);
      for (const decisions of [[], [{ Side: 0 }], [{ Both: 0 }]]) {
        send({ Inspect: { entry: 0, decisions, steps: 1, names_variations: true } });
      }
    }
  }
  const size = exports.__write_profile(0, 0);
  const place = exports.__wbindgen_malloc(size, 1);
  exports.__write_profile(place, size);
  return new Uint8Array(exports.memory.buffer, place, size);
}
