// Moves a custom section of a wasm module into a file of its own, so that it is fetched only when it is needed.

import { readFile, writeFile } from "node:fs/promises";

/** The magic number and the version. */
const HEADER = 8;
const CUSTOM = 0;

/**
 * @param {string} wasm
 * @param {string} name
 * @param {string} file
 */
export async function cutSection(wasm, name, file) {
  const bytes = await readFile(wasm);
  let at = HEADER;
  const leb128 = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      number += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return number;
    }
  };
  while (at < bytes.length) {
    const [start, id, size] = [at, bytes[at++], leb128()];
    const end = at + size;
    const nameLength = id === CUSTOM ? leb128() : 0;
    if (bytes.toString("utf8", at, at + nameLength) === name) {
      await writeFile(file, bytes.subarray(at + nameLength, end));
      return writeFile(wasm, Buffer.concat([bytes.subarray(0, start), bytes.subarray(end)]));
    }
    at = end;
  }
  throw new Error(`${wasm} has no section named ${name}.`);
}
