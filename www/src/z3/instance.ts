// Z3 inside the engine's worker. It is only ever called synchronously: its asynchronous API and its
// timeouts start threads, for which a host would have to send special headers.

import { describe } from "../errors";

interface Z3Module {
  HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _Z3_mk_config(): number;
  _Z3_mk_context(config: number): number;
  _set_noop_error_handler(context: number): void;
  _Z3_eval_smtlib2_string(context: number, script: number): number;
}

type Receiver = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

declare function initZ3(options: {
  wasmMemory: WebAssembly.Memory;
  instantiateWasm(imports: WebAssembly.Imports, receive: Receiver): object;
}): Promise<Z3Module>;

interface Listeners {
  onWanted(): void;
  onFailure(why: string): void;
}

type State =
  | { is: "absent" | "wanted" }
  | { is: "failed"; why: string }
  | { is: "ready"; z3: Z3Module; context: number };

let state: State = { is: "absent" };
let listeners: Listeners | undefined;

export function connect(worker: Listeners): void {
  listeners = worker;
}

/** Returns nothing while Z3 is on its way, and throws a message if it can't be had. */
export function evaluate(script: string): string | undefined {
  if (state.is === "absent") {
    state = { is: "wanted" };
    listeners?.onWanted();
  }
  try {
    if (state.is === "ready") return run(state.z3, state.context, script);
  } catch (error) {
    fail(`it stopped: ${describe(error)}`);
  }
  if (state.is === "failed") throw state.why;
  return undefined;
}

/** Gives a Z3 that failed another chance, for a new run. */
export function forgive(): void {
  if (state.is === "failed") state = { is: "absent" };
}

export function fail(why: string): void {
  state = { is: "failed", why };
  listeners?.onFailure(why);
}

export async function start(module: WebAssembly.Module): Promise<void> {
  try {
    importScripts(`${Z3.folder}z3-built.js`);
    const z3 = await new Promise<Z3Module>((resolve, reject) => {
      const instantiateWasm = (imports: WebAssembly.Imports, receive: Receiver) => {
        WebAssembly.instantiate(module, imports)
          .then((instance) => receive(instance, module))
          .catch(reject);
        return {};
      };
      initZ3({ wasmMemory: reserveMemory(), instantiateWasm }).then(resolve, reject);
    });
    const context = z3._Z3_mk_context(z3._Z3_mk_config());
    // Without this, any error in a script ends Z3.
    z3._set_noop_error_handler(context);
    state = { is: "ready", z3, context };
  } catch (error) {
    fail(`it did not start: ${describe(error)}`);
  }
}

/** Z3's memory can't grow, so it gets the most that the device will give. With less, only hard queries fail. */
function reserveMemory(): WebAssembly.Memory {
  for (const mebibytes of [2048, 1024, 512, 256, 128]) {
    try {
      return new WebAssembly.Memory({ initial: mebibytes * 16, maximum: mebibytes * 16, shared: true });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  throw new Error("this device would not give it 128 MiB of memory");
}

/** The script goes on Z3's heap, since its stack is small. */
function run(z3: Z3Module, context: number, script: string): string {
  const bytes = new TextEncoder().encode(`${script}\0`);
  const pointer = z3._malloc(bytes.length) >>> 0;
  if (pointer === 0) throw new Error("out of memory");
  z3.HEAPU8.set(bytes, pointer);
  const output = z3.UTF8ToString(z3._Z3_eval_smtlib2_string(context, pointer));
  z3._free(pointer);
  return output;
}
