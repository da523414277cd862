// The main flows in WebKitGTK, which has Safari's engine. It speaks only classic WebDriver, and needs a display.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { serve } from "../../www/server.js";
import { WEBKIT_DRIVER, XVFB } from "./support/browsers.js";
import { mainFlows } from "./support/main-flows.js";

const skip =
  !(WEBKIT_DRIVER && XVFB) && "WebKitWebDriver or Xvfb is missing: apt install webkit2gtk-driver xvfb";

/** WebDriver's codes for the keys that are not characters. */
const CODES = new Map([
  ["Backspace", "\uE003"],
  ["Control", "\uE009"],
  ["End", "\uE010"],
]);

test("the main flows work in WebKit", { skip, timeout: 480_000 }, async (t) => {
  const send = await startSession(t);
  await send("/window/rect", { width: 1440, height: 900 });
  await mainFlows(t, {
    goto: (url) => send("/url", { url }),
    evaluate: (expression) => send("/execute/sync", { script: `return ${expression}`, args: [] }),
    clickAt: (x, y) => {
      const presses = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      const actions = [{ type: "pointerMove", x, y, duration: 0 }, ...presses];
      return send("/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
    press: (keys) => {
      const actions = ["keyDown", "keyUp"].flatMap((type) =>
        keys.map((key) => ({ type, value: CODES.get(key) ?? key })),
      );
      return send("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
    },
  });
});

/**
 * Starts a display, the driver and the browser, until the test ends. Returns a way to send the session's commands.
 * @param {import("node:test").TestContext} t
 */
async function startSession(t) {
  const display = spawn(XVFB ?? "", "-displayfd 1 -nolisten tcp -screen 0 1600x1000x24".split(" "));
  const [number] = await once(display.stdout, "data");
  // The driver cannot pick a free port itself.
  const placeholder = await serve({});
  placeholder.close();
  const { origin, hostname, port } = new URL(placeholder.url);
  const driver = spawn(WEBKIT_DRIVER ?? "", [`--host=${hostname}`, `--port=${port}`], {
    env: { ...process.env, DISPLAY: `:${String(number).trim()}`, GDK_BACKEND: "x11" },
    stdio: "ignore",
  });
  let session = `${origin}/session`;
  t.after(async () => {
    await fetch(session, { method: "DELETE", signal: AbortSignal.timeout(20_000) }).catch(() => undefined);
    driver.kill();
    display.kill();
  });
  /**
   * @param {string} path
   * @param {object} parameters
   */
  const send = async (path, parameters) => {
    const response = await fetch(session + path, { method: "POST", body: JSON.stringify(parameters) });
    const { value } = await response.json();
    assert(response.ok, `${path}: ${value?.error} ${value?.message}`);
    return value;
  };
  while (driver.exitCode === null && !(await fetch(`${origin}/status`).catch(() => false))) await pause(100);
  session += `/${(await send("", { capabilities: {} })).sessionId}`;
  return send;
}
