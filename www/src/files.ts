// Files from the user's disk, picked or dropped.

import { describe } from "./errors";

const MAX_BYTES = 4 << 20;

type Listener = (text: string) => void;

let receive: (files: File[], isReference?: boolean) => Promise<void>;

/** `onFiles` is given the names and texts as JSON, and `onReference` those that are dropped on a reference. */
export function watchFiles(onFiles: Listener, onReference: Listener, onFailure: Listener): void {
  receive = async (files, isReference) => {
    try {
      (isReference ? onReference : onFiles)(JSON.stringify(await Promise.all(files.map(read))));
    } catch (error) {
      onFailure(`The files could not be opened: ${describe(error)}`);
    }
  };
  // In the capturing phase, so that the editor does not paste a dropped file into the open one.
  for (const type of ["dragover", "drop"] as const) {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      const isReference = event.target instanceof Element && !!event.target.closest(".reference");
      if (type === "drop") void receive([...event.dataTransfer.files], isReference);
    };
    addEventListener(type, listener, { capture: true });
  }
}

export function pickFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => receive([...(input.files ?? [])]);
  input.click();
}

async function read(file: File): Promise<{ name: string; text: string }> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES >> 20} MiB.`);
  return { name: file.name, text: decode(new Uint8Array(await file.arrayBuffer())) };
}

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0))
    return new TextDecoder("utf-16le").decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0))
    return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("latin1").decode(bytes);
  }
}
