// Tab indents for someone who is editing, and passes through for someone who is on the way across the page.

import { indentLess, indentMore } from "@codemirror/commands";
import { type Command, type EditorView, keymap } from "@codemirror/view";

/** Whether Tab has brought the focus here, with no other key or click since. */
let isPassing = false;

addEventListener("pointerdown", () => (isPassing = false), true);
addEventListener(
  "keydown",
  ({ key, target }) => {
    const isInside = target instanceof Element && target.matches(".editor");
    if (key !== "Shift") isPassing = key === "Tab" && (isPassing || !isInside);
  },
  true,
);

const unlessPassing = (command: Command) => (view: EditorView) => !isPassing && command(view);

export const tabbing = keymap.of([
  { key: "Tab", run: unlessPassing(indentMore), shift: unlessPassing(indentLess) },
  { key: "Escape", run: (view) => (view.contentDOM.blur(), true) },
]);
