// Prepares Z3 for the site. It has a folder of its own, so that a new version of Pathfold does not download it again.

import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const SOURCE = new URL("node_modules/z3-solver/build/", import.meta.url);

/** The import of a shared memory, up to its least size: 32,768 pages of 64 KiB, as LEB128. */
const MEMORY_IMPORT = Buffer.from("\x03env\x06memory\x02\x03\x80\x80\x02", "latin1");
/** 2,048 pages, in as many bytes. */
const SMALLER = Buffer.from([0x80, 0x90, 0x00]);

/**
 * @param {string} site
 * @returns {Promise<{ folder: string, bytes: number }>} its folder, and the size of its download
 */
export async function packZ3(site) {
  const script = await readFile(new URL("z3-built.js", SOURCE));
  const packed = gzipSync(acceptLessMemory(await readFile(new URL("z3-built.wasm", SOURCE))));
  const folder = `z3-${createHash("sha256").update(script).update(packed).digest("hex").slice(0, 12)}`;
  await mkdir(join(site, folder), { recursive: true });
  await writeFile(join(site, folder, "z3-built.js"), script);
  // Not `.gz`, which some servers would have the browser unpack.
  await writeFile(join(site, folder, "z3.bin"), packed);
  return { folder, bytes: packed.length };
}

/**
 * Z3 declares that it needs 2 GiB, which small devices refuse. It runs in 128 MiB.
 * @param {Buffer} wasm
 */
function acceptLessMemory(wasm) {
  const start = wasm.indexOf(MEMORY_IMPORT);
  if (start < 0) throw new Error("This Z3 imports its memory in another way than the last one did.");
  SMALLER.copy(wasm, start + MEMORY_IMPORT.length - SMALLER.length);
  return wasm;
}
