// Fetches and compiles Z3 once, on the page, so that it outlives any worker.

let download: Promise<WebAssembly.Module> | undefined;
let report: (percent: number) => void;

/** After a failure, the next call tries again. */
export function downloadZ3(onProgress: (percent: number) => void): Promise<WebAssembly.Module> {
  report = onProgress;
  download ??= compile().catch((error: unknown) => {
    download = undefined;
    throw error;
  });
  return download;
}

async function compile(): Promise<WebAssembly.Module> {
  report(0);
  const response = await fetch(new URL(`${Z3.folder}z3-built.wasm`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`its download failed with status ${response.status}`);
  let received = 0;
  const percent = () => Math.floor((100 * received) / Z3.bytes);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      const before = percent();
      received += chunk.length;
      if (percent() !== before) report(percent());
      controller.enqueue(chunk);
    },
  });
  // Not every host knows the type that streaming compilation insists on.
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
}
