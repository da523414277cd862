// All that the Rust worker imports. `crates/worker/src/host.rs` declares it.

import type { FromWorker } from "./messages";

export { evaluate, forgive } from "../z3/instance";

export let hasCrashed = false;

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
