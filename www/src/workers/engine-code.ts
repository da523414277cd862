// Loads the engine's code, which `split-engine.js` has cut in two: what plain programs need, and the rest.

import { adopt, imports, instantiate } from "pathfold-worker";

import { offTheClock } from "./worker-host";

export async function loadEngine(): Promise<void> {
  // The first part imports a stand-in for each function of the rest, named by its place in the table.
  const standIn =
    (place: number) =>
    (...values: unknown[]): unknown =>
      offTheClock(() => addRest(instance)).get(place)(...values);
  const placeholder = new Proxy({}, { get: (_, place) => standIn(Number(place)) });
  const first = await fetch(new URL("engine-worker_bg.wasm", import.meta.url));
  const { instance, module } = await instantiate(first, { ...imports(), placeholder });
  adopt(instance, module);
}

/** It blocks, since the engine is in the middle of a call. The rest takes the stand-ins' places in the table. */
function addRest({ exports }: WebAssembly.Instance): WebAssembly.Table {
  const request = new XMLHttpRequest();
  request.open("GET", new URL("engine-rest.wasm", import.meta.url), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
    new WebAssembly.Instance(new WebAssembly.Module(request.response), { primary: exports });
  } catch {
    throw new Error("a part of it could not be downloaded");
  }
  // It is the one that wasm-split has added.
  return Object.values(exports).findLast((it) => it instanceof WebAssembly.Table) as WebAssembly.Table;
}
