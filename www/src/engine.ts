// The page's end of the engine's worker. Commands and replies are JSON that only Rust reads.

import { describe } from "./errors";
import type { FromWorker, ToWorker } from "./workers/messages";
import { downloadZ3 } from "./z3/download";

type Listener = (text: string) => void;

export class Engine {
  private worker?: Worker;

  /** `onZ3Download` is given a percentage, or nothing once Z3 is ready. */
  constructor(
    private onReply: Listener,
    private onCrash: Listener,
    private onZ3Download: Listener,
    private onZ3Failure: Listener,
  ) {}

  send(command: string): void {
    this.worker ??= this.start();
    this.worker.postMessage({ command } satisfies ToWorker);
  }

  /** The only way to interrupt a query of Z3's. The next command starts a new worker. */
  end(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }

  private start(): Worker {
    const worker = new Worker(new URL("engine-worker.js", import.meta.url));
    const receive = (message: FromWorker) => {
      if (worker !== this.worker) return;
      if ("reply" in message) this.onReply(message.reply);
      else if ("crash" in message) this.onCrash(message.crash);
      else if ("z3Failure" in message) this.onZ3Failure(message.z3Failure);
      else if (message.z3 === "ready") this.onZ3Download("");
      else void this.supplyZ3(worker);
    };
    worker.onmessage = (event: MessageEvent<FromWorker>) => receive(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      receive({ crash: event.message || "its worker did not load" });
    };
    return worker;
  }

  private async supplyZ3(worker: Worker): Promise<void> {
    try {
      const z3 = await downloadZ3((percent) => worker === this.worker && this.onZ3Download(String(percent)));
      worker.postMessage({ z3 } satisfies ToWorker);
    } catch (error) {
      worker.postMessage({ z3Failure: describe(error) } satisfies ToWorker);
    }
  }
}
