// Brings into view what has just appeared: a panel, a question to the class, or what a lesson's button opened.

const seen = new WeakSet<Element>();
/** A lesson's button that the user has just pressed. */
let pressed: Element | null = null;

/** The lesson's window changes its size with the program below it. */
const lessonWatcher = new ResizeObserver(() => {
  const current = document.querySelector(".experiment[aria-current]");
  if (current && current === pressed) scrollWithin(current.closest("article"), current);
});

addEventListener("click", ({ target }) => {
  pressed = target instanceof Element ? target.closest(".experiment") : null;
  if (!pressed) return;
  lessonWatcher.disconnect();
  lessonWatcher.observe(pressed.closest(".lesson") ?? pressed);
  requestAnimationFrame(() =>
    scrollPageTo(document.querySelector(".drawer") ?? document.querySelector(".tree")),
  );
});

/** To be called whenever the page has changed. */
export function reveal(): void {
  // This menu is far from its button in the order of Tab.
  const task = document.querySelector<HTMLElement>(".setting textarea");
  if (task && !seen.has(task)) {
    seen.add(task);
    task.focus();
  }
  const appeared = [...document.querySelectorAll(".panel, .prompt")].filter((it) => !seen.has(it));
  for (const element of appeared) seen.add(element);
  const [first] = appeared;
  if (!first || !navigator.userActivation?.hasBeenActive) return;
  requestAnimationFrame(() => {
    if (first.matches(".panel")) scrollWithin(first.parentElement, first);
    scrollPageTo(first.matches(".panel") ? first : first.closest(".pane"));
  });
}

/** Unlike `scrollIntoView`, this leaves the page itself where it is. */
function scrollWithin(frame: Element | null, element: Element): void {
  if (!frame) return;
  const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
  const margin = Math.min(8, (outer.height - inner.height) / 2);
  frame.scrollTop += Math.min(
    inner.top - outer.top - margin,
    Math.max(0, inner.bottom - outer.bottom + margin),
  );
}

/** The page scrolls only on small screens. An embedded one must not move the page around it. */
function scrollPageTo(element: Element | null): void {
  const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
  if (!document.querySelector(".embedded")) element?.scrollIntoView({ behavior, block: "nearest" });
}
