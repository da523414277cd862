// The engine in Chromium with recording off, against the command line. Both in CPU time, the best of three runs.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { cpuTime, tasksDuring, WORKER } from "./trace.js";

const PROGRAM =
  process.env.PATHFOLD_CLI ?? fileURLToPath(new URL("../../../target/release/pathfold", import.meta.url));
const ROUNDS = 3;

/**
 * @param {string} name of a program in `fixtures/scaling`
 * @param {number} size
 * @param {string} merge
 */
export function againstNative(name, size, merge) {
  const path = fileURLToPath(new URL(`../../../fixtures/scaling/${name}`, import.meta.url));
  const options = { merge, defines: [`N=${size}`] };
  const request = { files: [{ name, text: readFileSync(path, "utf8") }], options };
  return async (/** @type {import("../support/playground.js").Playground} */ user) => {
    await user.open();
    await user.press("End");
    const count = await user.page.evaluateHandle(startCounter);
    let [browser, native] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      const run = () => count.evaluate((count, request) => count(request), request);
      const tasks = await tasksDuring(user, [WORKER], run);
      browser = Math.min(browser, cpuTime(tasks));
      native = Math.min(native, nativeTime(["check", path, `-DN=${size}`, "--merge", merge]));
    }
    const measured = `${(browser / native).toFixed(1)} times: ${browser.toFixed(0)} ms against ${native.toFixed(0)} ms`;
    const work = `The engine in Chromium on \`${name}\`, N=${size}, \`${merge}\``;
    return { work, target: "at most 2.5 times the native time", measured, holds: browser <= 2.5 * native };
  };
}

/** Runs in the page. Gives a function that has a worker of its own explore a request to the end. */
function startCounter() {
  const worker = new Worker(new URL("engine-worker.js", document.scripts[0].src));
  return (/** @type {object} */ request) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => {
        const news = data.reply && JSON.parse(data.reply).news;
        if (news?.Finished?.complete) resolve(undefined);
        else if (!news || news.Finished || news.Rejected) reject(new Error(JSON.stringify(data)));
      };
      worker.postMessage({ command: JSON.stringify({ Load: { run: 1, request, task: "Count" } }) });
    });
}

/**
 * Node.js does not tell a child's CPU time, but the shell does.
 * @param {string[]} words
 */
function nativeTime(words) {
  const script = '"$@" >/dev/null; [ $? -le 1 ] && LC_ALL=C times';
  const [, children] = execFileSync("bash", ["-c", script, "-", PROGRAM, ...words], {
    encoding: "utf8",
  }).split("\n");
  const times = [...children.matchAll(/(\d+)m([\d.]+)s/g)];
  return times.reduce(
    (sum, [, minutes, seconds]) => sum + 60_000 * Number(minutes) + 1000 * Number(seconds),
    0,
  );
}
