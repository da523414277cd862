// All that the Rust page imports. `crates/ui/src/page/browser/host.rs` declares it.

import { describe } from "./errors";

export { decorate } from "./decorate";
export { Editor } from "./editor/editor";
export { Engine } from "./engine";
export { pickFiles, watchFiles } from "./files";
export { Layouter } from "./layouter";
export { reveal } from "./reveal";
export { colour, saveAsPng, saveBytes, saveText } from "./saving";
export { applySettings } from "./settings";
export { watchSplitter } from "./splitter";
export { showTip, watchStage } from "./stage";

export async function copyText(text: string, onFailure: (message: string) => void): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch (error) {
    onFailure(describe(error));
  }
}

/** The lessons and the gallery, or an empty text if they cannot be had. */
export async function fetchCourse(onText: (json: string) => void): Promise<void> {
  const text = fetch(new URL("course.json", import.meta.url)).then((response) => response.text());
  onText(await text.catch(() => ""));
}
