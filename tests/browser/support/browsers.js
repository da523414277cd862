// Finds and starts the browsers that are installed.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "../../../www/playwright.js";

export const FIREFOX = process.env.PATHFOLD_FIREFOX ?? onPath(["firefox", "firefox-esr"]);
export const [WEBKIT_DRIVER, XVFB] = [onPath(["WebKitWebDriver"]), onPath(["Xvfb"])];

export function launchChromium() {
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const executablePath = process.env.PATHFOLD_CHROMIUM ?? onPath(names);
  assert(executablePath, "These tests need Chromium: put it on the PATH, or name it in PATHFOLD_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** @param {string[]} names */
function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
