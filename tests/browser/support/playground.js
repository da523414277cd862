// The page, as a user handles it.

import { deflateSync } from "node:zlib";

/** @typedef {import("../../../www/playwright.js").Page} Page */

/**
 * The fragment of a link to one file, or to several by their names.
 * @param {string | Record<string, string>} source
 * @param {object} options
 * @param {object} view
 */
export function linkTo(source, options = {}, view = {}) {
  const texts = typeof source === "string" ? { "main.c": source } : source;
  const files = Object.entries(texts).map(([name, text]) => ({ name, text }));
  const json = JSON.stringify({ request: { files, options: { merge: "exit", ...options } }, view });
  return `#v1/${deflateSync(json).toString("base64url")}`;
}

export class Playground {
  /**
   * @param {Page} page
   * @param {string} url
   */
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.editor = page.locator(".source .cm-content");
    this.tree = page.locator(".tree canvas");
    this.graph = page.locator(".graph canvas");
  }

  /** Opens the site with a query or a fragment, and waits for its first run. */
  async open(suffix = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.url + suffix);
    return this.result();
  }

  /** Waits for the run to end, and returns the body's `data-` attributes. */
  async result() {
    await this.page.locator("body:not([data-status=running])").waitFor();
    return this.page.evaluate(() => ({ ...document.body.dataset }));
  }

  /** @param {string} text replaces all of the open file */
  async paste(text) {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+A");
    await this.page.keyboard.insertText(text);
    await this.page.keyboard.press("Escape");
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  async drop(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await this.page.dispatchEvent(".editor", "drop", { dataTransfer });
  }

  async text() {
    return (await this.page.locator(".source .cm-line").allTextContents()).join("\n");
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.drawn();
  }

  /** After a slow frame, Yew puts the next one off until a timer. This waits behind that timer. */
  drawn() {
    return this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  }

  /** @param {string | RegExp} name */
  click(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /**
   * Waits until an element shows, with some text if that is given.
   * @param {string} selector
   * @param {string | RegExp} [hasText]
   */
  sees(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  /**
   * Waits for a picture to come to rest, and returns what it says about itself, as numbers.
   * @param {"tree" | "graph"} pane
   */
  async picture(pane = "tree") {
    await this.drawn();
    // A canvas also rests while it is empty, as the graph's is until its layout arrives.
    await this.sees(`.${pane} canvas[data-items]:not([data-items="0"], [data-moving])`);
    const data = await this[pane].evaluate((canvas) => ({ ...canvas.dataset }));
    return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, Number(value)]));
  }

  /** Presses Share, and returns what is then on the clipboard. */
  async share() {
    await this.click("Share");
    await this.sees(".menu", "Link copied");
    await this.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
