// All that the Rust worker imports. `crates/worker/src/host.rs` declares it.

import type { FromWorker } from "./messages";

export { evaluate, forgive } from "../z3/instance";

export let hasCrashed = false;
let waited = 0;

export function now(): number {
  return performance.now() - waited;
}

/** Keeps a download out of a run's time limit. */
export function offTheClock<T>(job: () => T): T {
  const start = performance.now();
  const result = job();
  waited += performance.now() - start;
  return result;
}

export function post(message: FromWorker): void {
  postMessage(message);
}

export function sendReply(reply: string): void {
  post({ reply });
}

/** A panic reports its message and then traps, so only the first report counts. */
export function crash(message: string): void {
  if (!hasCrashed) post({ crash: message });
  hasCrashed = true;
}
