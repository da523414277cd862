// What Chromium's threads did, from its own trace. CPU time is little disturbed by other programs.

/** @typedef {{ name: string, pid: number, tid: number, dur?: number, tdur?: number, args?: { name?: string } }} TraceEvent */
/** @typedef {{ cpu: number, wall: number }} Task in milliseconds */

export const MAIN = "CrRendererMain";
export const WORKER = "DedicatedWorker thread";

/**
 * The tasks that some kinds of thread ran while `action` did.
 * @param {import("../support/playground.js").Playground} user
 * @param {string[]} kinds
 * @param {() => Promise<unknown>} action
 * @returns {Promise<Task[]>}
 */
export async function tasksDuring(user, kinds, action) {
  const browser = /** @type {import("../../../www/playwright.js").Browser} */ (user.page.context().browser());
  await browser.startTracing(user.page, { categories: ["disabled-by-default-devtools.timeline"] });
  await action();
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const named = events.filter(
    (event) => event.name === "thread_name" && kinds.includes(event.args?.name ?? ""),
  );
  const threads = new Set(named.map(({ pid, tid }) => `${pid} ${tid}`));
  const tasks = events.filter(({ name, pid, tid }) => name === "RunTask" && threads.has(`${pid} ${tid}`));
  if (tasks.length === 0) throw new Error(`The trace has no task of ${kinds.join(" or ")}.`);
  return tasks.map(({ tdur = 0, dur = 0 }) => ({ cpu: tdur / 1000, wall: dur / 1000 }));
}

/** @param {Task[]} tasks */
export function cpuTime(tasks) {
  return tasks.reduce((sum, task) => sum + task.cpu, 0);
}

/**
 * @param {number[]} values
 * @param {number} fraction 0.5 for the median, 1 for the largest
 */
export function quantile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * fraction)];
}
