// What wasm-bindgen and `build.js` provide.

declare module "pathfold-page" {
  export default function start(): Promise<unknown>;
}

declare module "pathfold-worker" {
  export default function load(): Promise<unknown>;

  /** See `crates/worker`. */
  export class Engine {
    command(json: string): void;
    /** Returns whether there is more to do right now. */
    work(): boolean;
  }
}

/** Z3's folder, relative to the scripts, and the size of its download. */
declare const Z3: { folder: string; bytes: number };
