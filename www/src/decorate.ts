// What can only be done once the browser has laid the page out.

import { drawArrows } from "./arrows";

/** What a panel scrolls to when it appears. */
const IN_VIEW = [
  ".outline [aria-current]",
  ".memory :is(.outside, .cell.faulty, .object.faulty)",
  ".clauses .fault",
];

let isScheduled = false;
let inView: (Element | null)[] = [];
let lanes: Element | null = null;

export function decorate(): void {
  if (isScheduled || !document.querySelector(".drawer, .lanes")) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    const memory = document.querySelector(".memory");
    if (memory) drawArrows(memory);
    followLanes();
    const wanted = IN_VIEW.map((selector) => document.querySelector(selector));
    wanted.filter((it) => !inView.includes(it)).forEach(scrollInPanel);
    inView = wanted;
  });
}

/** What is new in the lanes is at their bottom. */
function followLanes(): void {
  const chart = document.querySelector(".chart-of-lanes");
  if (chart !== lanes) chart?.parentElement?.scrollTo({ top: chart.scrollHeight });
  lanes = chart;
}

addEventListener("resize", decorate);

/** Unlike `scrollIntoView`, this leaves the page itself where it is. */
function scrollInPanel(row: Element | null): void {
  const panel = row?.closest(".panel");
  if (!row || !panel) return;
  const [inner, outer] = [row.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    panel.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  if (inner.left < outer.left || inner.right > outer.right)
    panel.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
}
