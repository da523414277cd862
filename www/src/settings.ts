// The theme and the size of type, as attributes of the root element.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners: (() => void)[] = [];
let chosen = { theme: "system", projector: false };

export function applySettings(theme: string, projector: boolean): void {
  chosen = { theme, projector };
  const root = document.documentElement;
  root.dataset.theme = theme !== "system" ? theme : prefersDark.matches ? "dark" : "light";
  root.toggleAttribute("data-projector", projector);
  // Not at once: the page is in the middle of showing itself.
  for (const listener of listeners) queueMicrotask(listener);
}

/** For what CSS does not restyle by itself. */
export function onRestyle(listener: () => void): void {
  listeners.push(listener);
  document.fonts.addEventListener("loadingdone", listener);
}

prefersDark.addEventListener("change", () => applySettings(chosen.theme, chosen.projector));
