// The main flows, for browsers that Playwright cannot drive. Each test goes on from the last, as one user would.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

import { linkTo } from "./playground.js";
import { ENDLESS, HASH, NESTED } from "./programs.js";
import { hostCopy, release } from "./release.js";

/**
 * What the flows need of a browser's one tab.
 * @typedef {object} Tab
 * @property {(url: string) => Promise<unknown>} goto
 * @property {(expression: string) => Promise<unknown>} evaluate
 * @property {(x: number, y: number) => Promise<unknown>} clickAt
 * @property {(keys: Key[]) => Promise<unknown>} press holds them all down, then lets go
 */
/** @typedef {"Control" | "End" | "Backspace" | "a" | "m" | "p" | "2"} Key */

const PATIENCE = 90_000;

/**
 * @param {import("node:test").TestContext} t
 * @param {Tab} tab
 */
export async function mainFlows(t, tab) {
  const site = await hostCopy();
  t.after(site.remove);
  const user = new Visitor(tab);
  /**
   * @param {string} name
   * @param {() => Promise<void>} body
   */
  const flow = (name, body) => t.test(name, () => body().then(() => user.hasNoComplaints()));
  let link = "";

  await flow("the opening example folds", async () => {
    await user.open(site.url);
    await user.sees("body[data-verdict=safe][data-paths='1'][data-merged='3']");
    await user.click("[aria-label='To the start']");
    await tab.press(["m"]);
    await user.sees(".tree canvas[data-links='1']:not([data-ghosts='0'])");
    await tab.press(["End"]);
    await user.sees(".tree canvas[data-links='3'][data-ghosts='0']:not([data-moving])");
    await user.sees(".graph canvas[data-items]:not([data-items='0'])");
  });

  await flow("a pasted program has a fault that needs Z3, with its state and its input", async () => {
    await user.click(".editor");
    await tab.press(["Control", "a"]);
    await tab.evaluate(`document.execCommand("insertText", false, ${JSON.stringify(HASH)})`);
    await user.sees("body[data-status=done][data-verdict=faulty] .witness", "key = ");
    await user.click(".finding .heading");
    await user.sees(".finding.selected");
    await user.click("[title=Inspect]");
    await user.sees("[data-panel=state]", "hash");
    await user.click(".witness button", "Try it");
    await user.sees(".ending.faulty");
    await user.click("[title=Share]");
    link = String(await user.until(`document.querySelector("input[aria-label=Link]")?.value`));
  });

  await flow("a run without an end is stopped, and keeps its finding", async () => {
    await user.open(site.url + linkTo(ENDLESS));
    await user.sees(".finding", "Division by zero");
    await user.click(".verdict button", "Stop");
    await user.sees("body:not([data-status=running]) .finding", "Division by zero");
  });

  await flow("a class steers on a projector", async () => {
    await user.open(site.url + linkTo(NESTED));
    await user.sees("body[data-status=done]");
    await tab.press(["p"]);
    await user.click("[title=Present]");
    await user.click(".menu button", "Steer by hand");
    await user.sees("[data-projector] .prompt", "Which side?");
    await tab.press(["2"]);
    await user.sees(".prompt", "This path is over");
    await tab.press(["Backspace"]);
    await user.sees(".prompt", "Which side?");
  });

  await flow("a new version takes over, with the draft and the settings", async () => {
    await user.sees("html[data-offline]");
    await release(site.root);
    await user.open(site.url);
    await user.sees("html[data-offline][data-projector] body[data-verdict=faulty] .witness", "key = ");
    await user.until(`getComputedStyle(document.body).getPropertyValue("--version").trim() === "next"`);
  });

  await flow("a link, a lesson and its reports work offline", async () => {
    site.stop();
    await user.open(link);
    await user.sees("body[data-verdict=faulty][data-findings='1'] .finding.selected");
    await user.click("[title=Lessons]");
    await user.click(".lessons button", "False alarms");
    await user.click(".lesson ~ .drawer .report", "refuted");
    await user.sees(".verdict", "Refuted");
    const heights = `[".editor", ".tree canvas", ".graph canvas"].map((it) => document.querySelector(it).clientHeight)`;
    await user.until(
      `${heights}.every((height) => height > innerHeight / 5) && document.body.scrollHeight <= innerHeight`,
    );
  });
}

class Visitor {
  /** @param {Tab} tab */
  constructor(tab) {
    this.tab = tab;
  }

  /** @param {string} url */
  async open(url) {
    await this.tab.goto("about:blank");
    await this.tab.goto(url);
    await this.tab.evaluate(`(window.complaints = [], ["error", "securitypolicyviolation"].forEach((type) =>
      addEventListener(type, (event) => complaints.push(event.message ?? event.violatedDirective))))`);
  }

  async hasNoComplaints() {
    assert.deepEqual(await this.tab.evaluate("complaints"), []);
  }

  /**
   * Waits for an expression to be true, and returns its value.
   * @param {string} expression
   */
  async until(expression) {
    for (const start = Date.now(); Date.now() - start < PATIENCE; await pause(100)) {
      const value = await this.tab.evaluate(expression);
      if (value) return value;
    }
    assert.fail(
      `${expression} stays false on this page:\n${await this.tab.evaluate("document.body.innerText")}`,
    );
  }

  /**
   * Waits for an element with some text, and returns its centre.
   * @param {string} selector
   */
  async sees(selector, text = "") {
    const centre = await this.until(`[...document.querySelectorAll(${JSON.stringify(selector)})]
      .filter((it) => it.textContent.includes(${JSON.stringify(text)}))
      .map((it) => (it.scrollIntoView({ block: "nearest" }), it.getBoundingClientRect()))
      .map(({ x, y, width, height }) => [x + width / 2, y + height / 2].map(Math.round))[0]`);
    return /** @type {[number, number]} */ (centre);
  }

  /**
   * A click goes to a point, and the layout may move before it arrives. One that misses is swallowed and made again.
   * @param {string} selector
   */
  async click(selector, text = "") {
    await this.tab.evaluate(`(window.hasHit = false, window.aiming = new AbortController(),
      ["pointerdown", "mousedown", "pointerup", "mouseup", "click"].forEach((type) =>
        addEventListener(type, (event) => {
          if (!event.isTrusted) return;
          if (event.target.closest(${JSON.stringify(selector)})) hasHit ||= type === "click";
          else (event.preventDefault(), event.stopPropagation());
        }, { capture: true, signal: aiming.signal })))`);
    const start = Date.now();
    do {
      assert.ok(Date.now() - start < PATIENCE, `no click reaches ${selector}`);
      await this.tab.clickAt(...(await this.sees(selector, text)));
    } while (!(await this.tab.evaluate("hasHit")));
    await this.tab.evaluate("(aiming.abort(), true)");
  }
}
