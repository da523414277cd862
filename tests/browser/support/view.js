// What a user can see without scrolling.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

/** @typedef {ReturnType<import("./playground.js").Page["locator"]>} Locator */

/**
 * Asserts that one of the elements is, or soon comes, whole into view.
 * @param {Locator} locator
 * @param {string} [about]
 */
export async function assertInView(locator, about = "") {
  await locator.first().waitFor({ state: "attached" });
  for (let attempt = 0; attempt < 100; attempt++, await pause(100)) {
    if (await locator.evaluateAll(isAnyInView)) return;
  }
  assert.fail(`${locator} is not in view. ${about}`);
}

/**
 * Asserts this of each of them.
 * @param {Locator} locator
 * @param {string} [about]
 */
export async function assertAllInView(locator, about) {
  await locator.first().waitFor({ state: "attached" });
  for (const one of await locator.all()) await assertInView(one, about);
}

/**
 * No frame clips it, its own text does not overflow it, and no bar that stays in place lies over it.
 * @param {Element[]} elements
 */
function isAnyInView(elements) {
  /** @param {Element} element @returns {Element[]} */
  const frames = (element) => {
    const parent = element.parentElement ?? /** @type {ShadowRoot} */ (element.getRootNode()).host;
    if (!parent || getComputedStyle(element).position === "fixed") return [];
    return [...(getComputedStyle(parent).overflow === "visible" ? [] : [parent]), ...frames(parent)];
  };
  return elements.some((element) => {
    const box = element.getBoundingClientRect();
    const holds = (/** @type {DOMRect} */ it) =>
      Math.min(box.left - it.left, it.right - box.right, box.top - it.top, it.bottom - box.bottom) > -2;
    const covers = (/** @type {Element} */ bar) => {
      const it = bar.getBoundingClientRect();
      const [across, down] = [
        Math.min(box.right, it.right) - Math.max(box.left, it.left),
        Math.min(box.bottom, it.bottom) - Math.max(box.top, it.top),
      ];
      return !bar.contains(element) && !element.contains(bar) && across > 2 && down > 2;
    };
    return (
      box.height > 0 &&
      (element.clientWidth === 0 || element.scrollWidth <= element.clientWidth + 1) &&
      holds(new DOMRect(0, 0, innerWidth, innerHeight)) &&
      frames(element).every((frame) => holds(frame.getBoundingClientRect())) &&
      ![...document.querySelectorAll(".top, .prompt, .playbar")].some(covers)
    );
  });
}
