// What can only be done once the browser has laid the page out.

const SVG = "http://www.w3.org/2000/svg";
/** The widest gap between two boxes that stand side by side, in pixels. */
const NEIGHBOURHOOD = 90;

let isScheduled = false;
let currentRow: Element | null = null;

export function decorate(): void {
  if (isScheduled || !document.querySelector(".drawer")) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    const memory = document.querySelector(".memory");
    if (memory) drawArrows(memory);
    const row = document.querySelector(".outline [aria-current]");
    if (row !== currentRow) scrollInPanel(row);
    currentRow = row;
  });
}

addEventListener("resize", decorate);

/** Unlike `scrollIntoView`, this leaves the page itself where it is. */
function scrollInPanel(row: Element | null): void {
  const panel = row?.closest(".panel");
  if (!row || !panel) return;
  const [inner, outer] = [row.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    panel.scrollTop += inner.top - outer.top - outer.height / 2;
}

/** From each cell that holds a pointer to what it points at. */
function drawArrows(memory: Element): void {
  const origin = memory.getBoundingClientRect();
  const paths = [...memory.querySelectorAll<HTMLElement>("[data-target]")].flatMap((cell) => {
    const [id, offset] = (cell.dataset.target ?? "").split(" ");
    const block = memory.querySelector(`[data-block="${id}"]`);
    if (!block) return [];
    const inside = offset === "0" ? null : block.querySelector(`[data-offset="${offset}"]`);
    const path = document.createElementNS(SVG, "path");
    const [from, box, to] = [cell, cell.closest(".box") ?? cell, inside ?? block].map((it) =>
      it.getBoundingClientRect(),
    );
    path.setAttribute("d", arrow(from, box, to, inside === null));
    path.setAttribute("transform", `translate(${-origin.x} ${-origin.y})`);
    path.classList.toggle("dangling", block.classList.contains("dead"));
    return [path];
  });
  memory.querySelector(".arrows")?.replaceChildren(...paths);
}

/** Straight on to a neighbour on the right. To anything else it passes below the boxes and comes up. */
function arrow(from: DOMRect, box: DOMRect, to: DOMRect, isWhole: boolean): string {
  const [x, y] = [from.right - 8, from.top + from.height / 2];
  const dot = `M${x - 1.5} ${y}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M${x} ${y}`;
  const level = Math.max(to.top + 12, Math.min(y, to.bottom - 12));
  if (isWhole && to.left > box.right && to.left < box.right + NEIGHBOURHOOD) {
    return `${dot}C${x + 30} ${y} ${to.left - 30} ${level} ${to.left} ${level}m-6-4l6 4-6 4`;
  }
  if (
    to.left < box.right &&
    to.right > box.left &&
    (to.bottom < from.top || to.top > from.bottom) &&
    isWhole
  ) {
    const out = Math.max(x, to.right) + 34;
    return `${dot}C${out} ${y} ${out} ${level} ${to.right} ${level}m6-4l-6 4 6 4`;
  }
  const tip = to.left + Math.min(to.width / 2, 28);
  const below = Math.max(y, to.bottom + 26);
  return `${dot}C${x + 30} ${below + 14} ${tip} ${below + 14} ${tip} ${to.bottom}m-4 6l4-6 4 6`;
}
