export type ToWorker = { command: string } | { z3: WebAssembly.Module } | { z3Failure: string };

export type FromWorker =
  { reply: string } | { crash: string } | { z3: "wanted" | "ready" } | { z3Failure: string };
