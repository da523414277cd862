// Fetches and compiles Z3 once, on the page, so that it outlives any worker. The site holds it gzipped,
// since many hosts neither compress wasm nor take a file of 35 MB.

import { cacheName } from "../offline/names";

type Listener = (percent: number) => void;

const WASM = new URL(`${Z3.folder}z3.bin`, import.meta.url);
const SCRIPT = new URL(`${Z3.folder}z3-built.js`, import.meta.url);

const listeners = new Set<Listener>();
let percent = 0;

/** Gets Z3 ahead of need, and keeps it for later visits. It costs no time or memory to run until it is compiled. */
export const fetchZ3 = once(async () => {
  // Storage may be missing, forbidden or full. Z3 is then fetched on each visit.
  const cache = await openCache().catch(() => undefined);
  const kept = await cache?.match(WASM).catch(() => undefined);
  if (kept) return kept.blob();
  const packed = await download();
  const keep = cache?.add(SCRIPT).then(() => cache.put(WASM, new Response(packed)));
  await keep?.catch(() => undefined);
  return packed;
});

const compile = once(async () => {
  const wasm = (await fetchZ3()).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(
    new Response(wasm, { headers: { "Content-Type": "application/wasm" } }),
  );
});

/** After a failure, the next call tries again. */
export function downloadZ3(onProgress: Listener): Promise<WebAssembly.Module> {
  listeners.add(onProgress);
  onProgress(percent);
  return compile().finally(() => listeners.delete(onProgress));
}

export async function isZ3Kept(): Promise<boolean> {
  return (await (await openCache()).match(WASM)) !== undefined;
}

async function openCache(): Promise<Cache> {
  return caches.open(cacheName(new URL(".", WASM)));
}

async function download(): Promise<Blob> {
  report(0);
  const response = await fetch(WASM, { priority: "low" });
  if (!response.ok || !response.body) throw new Error(`its download failed with status ${response.status}`);
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      report(Math.floor((100 * received) / Z3.bytes));
      controller.enqueue(chunk);
    },
  });
  const packed = await new Response(response.body.pipeThrough(counter)).blob();
  // Such as a network's login page, which must not be kept in Z3's place.
  if (packed.size !== Z3.bytes) throw new Error("its download was not the whole file");
  return packed;
}

function report(now: number): void {
  if (now !== percent) for (const listener of listeners) listener(now);
  percent = now;
}

/** Shares one attempt between all callers, until it fails. */
function once<T>(attempt: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    (result ??= attempt().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}
