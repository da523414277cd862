// What wasm-bindgen and `build.js` provide.

declare module "pathfold-page" {
  export default function start(): Promise<unknown>;
}

declare module "pathfold-worker" {
  /** What the module imports. This and the next two are the glue's own, and `split-engine.js` exports them. */
  export function imports(): WebAssembly.Imports;
  export function instantiate(
    wasm: Response | BufferSource,
    imports: WebAssembly.Imports,
  ): Promise<WebAssembly.WebAssemblyInstantiatedSource>;
  /** Lets `Engine` use an instance. */
  export function adopt(instance: WebAssembly.Instance, module: WebAssembly.Module): void;

  /** See `crates/worker`. */
  export class Engine {
    command(json: string): void;
    /** Returns whether there is more to do right now. */
    work(): boolean;
  }
}

/** Z3's folder, relative to the scripts, and the size of its download. */
declare const Z3: { folder: string; bytes: number };
