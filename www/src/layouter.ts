// Graphs are laid out in a worker of their own, so that neither the page nor the engine waits for them.

export class Layouter {
  private worker?: Worker;

  /** `onLayout` is given JSON, or nothing if the layout failed. */
  constructor(private onLayout: (json: string) => void) {}

  send(shape: string): void {
    this.worker ??= new Worker(new URL("layout-worker.js", import.meta.url));
    this.worker.onmessage = (event: MessageEvent<string>) => this.onLayout(event.data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.worker?.terminate();
      this.worker = undefined;
      this.onLayout("");
    };
    this.worker.postMessage(shape);
  }
}
