// A control keeps the focus after a click, and Space would press it again where the user means to play.

const CONTROLS = "button, summary, a, [type=checkbox]";
const KEYS_OF_CONTROLS = [" ", "Enter", "Tab", "Shift"];

/** A control gives Space up once it is clicked, or once the user has gone on to the page's other keys. */
export function keepSpaceForPlay(): void {
  let spent: Element | null = null;
  addEventListener("focusin", ({ target }) => target === spent || (spent = null));
  // A click that a key makes has no count.
  addEventListener("click", ({ detail }) => detail > 0 && (spent = document.activeElement), true);
  const onKey = ({ key, target }: KeyboardEvent) => {
    if (!(target instanceof HTMLElement) || !target.matches(CONTROLS)) return;
    if (!KEYS_OF_CONTROLS.includes(key)) spent = target;
    else if (key === " " && target === spent) target.blur();
    else if (key === "Tab") spent = null;
  };
  addEventListener("keydown", onKey, true);
}
