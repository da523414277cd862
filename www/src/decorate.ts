// What can only be done once the browser has laid the page out.

const SVG = "http://www.w3.org/2000/svg";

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
    path.setAttribute(
      "d",
      arrow(cell.getBoundingClientRect(), (inside ?? block).getBoundingClientRect(), inside !== null),
    );
    path.setAttribute("transform", `translate(${-origin.x} ${-origin.y})`);
    path.classList.toggle("dangling", block.classList.contains("dead"));
    return [path];
  });
  memory.querySelector(".arrows")?.replaceChildren(...paths);
}

function arrow(from: DOMRect, to: DOMRect, isInside: boolean): string {
  const [x, y] = [from.right - 8, from.top + from.height / 2];
  const dot = `M${x - 1.5} ${y}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M${x} ${y}`;
  if (isInside) {
    const [tip, top] = [to.left + to.width / 2, to.top];
    return `${dot}C${x + 40} ${y} ${tip} ${top - 34} ${tip} ${top}m-4-6l4 6 4-6`;
  }
  const level = to.top + Math.min(to.height / 2, 15);
  // What is not to the right is reached by swinging out and coming back to its right edge.
  if (to.left < from.right)
    return `${dot}C${Math.max(x, to.right) + 36} ${y} ${to.right + 36} ${level} ${to.right} ${level}m6-4l-6 4 6 4`;
  const reach = Math.max(24, (to.left - x) / 2);
  return `${dot}C${x + reach} ${y} ${to.left - reach} ${level} ${to.left} ${level}m-6-4l6 4-6 4`;
}
