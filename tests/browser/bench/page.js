// How quickly the page loads, answers and moves. Each function gives a row of the table.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { DIST } from "../../../www/server.js";
import { GALLERY, openExample } from "../support/course.js";
import { linkTo } from "../support/playground.js";
import { cpuTime, MAIN, quantile, tasksDuring, WORKER } from "./trace.js";

/** @typedef {import("../support/playground.js").Playground} Playground */
/** @typedef {{ work: string, target: string, measured: string, holds: boolean }} Row */

const CALLS = await readFile(new URL("../../../fixtures/scaling/calls.c", import.meta.url), "utf8");

/**
 * Everything but Z3, which must not be needed, until the opening example's tree and graph are drawn.
 * @param {Playground} user
 * @returns {Promise<Row>}
 */
export async function download(user) {
  /** @type {Set<string>} */
  const names = new Set();
  user.page
    .context()
    .on("request", (request) => names.add(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await user.page.context().route(/z3-/, (route) => route.abort());
  const { verdict } = await user.open();
  await user.sees(".graph canvas[data-items]:not([data-items='0'])");
  let bytes = 0;
  for (const name of [...names].filter((name) => !name.startsWith("/z3-"))) {
    bytes += gzipSync(await readFile(join(DIST, name))).length;
  }
  const work = "Gzipped download before the opening example finishes";
  const measured = `${(bytes / 1e6).toFixed(2)} MB`;
  return {
    work,
    target: "at most 1.7 MB, without Z3",
    measured,
    holds: bytes <= 1.7e6 && verdict === "safe",
  };
}

/**
 * From the message that starts an analysis to the end of the first frame after its last news.
 * @param {Playground} user
 * @returns {Promise<Row>}
 */
export async function editToTree(user) {
  await user.page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (/** @type {{ command?: string }} */ message) {
      if (message.command?.startsWith('{"Load"')) performance.mark("start");
      post.call(this, message);
    };
    new MutationObserver(() => {
      if (document.body.dataset.status !== "done") return;
      requestAnimationFrame(() =>
        setTimeout(() => console.log(performance.measure("run", "start").duration)),
      );
    }).observe(document, { subtree: true, attributeFilter: ["data-status"] });
  });
  const nextTime = async () =>
    Number((await user.page.waitForEvent("console", (line) => Number(line.text()) > 0)).text());
  // Otherwise the frames of the old tree's motion would count as work for the new one.
  await user.page.emulateMedia({ reducedMotion: "reduce" });
  await Promise.all([nextTime(), user.open()]);
  const edit = async () => (await Promise.all([nextTime(), user.press("Enter")]))[0];
  /** @type {{ wall: number[], cpu: number[] }} */
  const times = { wall: [], cpu: [] };
  for (const { label } of GALLERY) {
    await Promise.all([nextTime(), openExample(user, label)]);
    await user.editor.focus();
    await user.press("ControlOrMeta+End");
    times.wall.push(await edit());
    times.cpu.push(cpuTime(await tasksDuring(user, [MAIN, WORKER], edit)));
  }
  const [wall, cpu] = [times.wall, times.cpu].map((it) => quantile(it, 0.5));
  const work = `From an edit's analysis to its tree, the median of the gallery's ${GALLERY.length} programs`;
  const measured = `${wall.toFixed(0)} ms by the clock; ${cpu.toFixed(0)} ms of CPU, the keystroke included`;
  return { work, target: "under 100 ms", measured, holds: wall < 100 };
}

/**
 * Merging is switched on, so the whole tree folds. A frame is a task of over a millisecond.
 * @param {Playground} user
 * @returns {Promise<Row>}
 */
export async function folding(user) {
  await user.open(linkTo(CALLS, { merge: "none", defines: ["N=10"] }));
  await user.press("End");
  const { items } = await user.picture();
  const tasks = await tasksDuring(user, [MAIN], async () => {
    await user.click("Exits");
    await user.page.waitForFunction(
      () => document.querySelector(".tree canvas[data-links='10']:not([data-moving])"),
      null,
      { polling: 200 },
    );
  });
  const frames = tasks.map((task) => task.cpu).filter((time) => time > 1);
  const [median, slow] = [0.5, 0.95].map((fraction) => quantile(frames, fraction));
  const measured = `${median.toFixed(1)} ms; 95% of ${frames.length} take under ${slow.toFixed(1)} ms`;
  const work = `Main-thread CPU for a frame while ${items.toLocaleString("en")} nodes fold`;
  return { work, target: "a median under 16.7 ms", measured, holds: median < 16.7 };
}

/**
 * The run streams in, and then the user jumps about in it.
 * @param {Playground} user
 * @returns {Promise<Row>}
 */
export async function longestTask(user) {
  await user.open();
  const tasks = await tasksDuring(user, [MAIN], async () => {
    await user.page.evaluate(
      (link) => (location.hash = link),
      linkTo(CALLS, { merge: "none", defines: ["N=16"] }),
    );
    await user.page.waitForFunction(() => document.body.dataset.paths === "65536", null, { polling: 200 });
    await user.press("End", "ArrowLeft", "Shift+F", "i", "Home", "f", "f", "End");
    await user.sees(".explored", "65,536");
    await user.picture();
  });
  const [cpu, wall] = [tasks.map((task) => task.cpu), tasks.map((task) => task.wall)].map((it) =>
    quantile(it, 1),
  );
  const measured = `${cpu.toFixed(0)} ms of CPU; ${wall.toFixed(0)} ms by the clock`;
  return {
    work: "Longest main-thread task on a run of 131,072 nodes",
    target: "under 100 ms",
    measured,
    holds: cpu < 100,
  };
}
