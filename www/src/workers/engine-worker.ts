// Runs the engine in slices, with a turn for new commands between them.

import { Engine } from "pathfold-worker";

import { describe } from "../errors";
import * as z3 from "../z3/instance";
import { loadEngine } from "./engine-code";
import type { ToWorker } from "./messages";
import { crash, hasCrashed, post } from "./worker-host";

const loaded = loadEngine().then(() => new Engine());
// Unlike a timeout, a message to oneself is not throttled.
const turns = new MessageChannel();
let isScheduled = false;

z3.connect({ onWanted: () => post({ z3: "wanted" }), onFailure: (z3Failure) => post({ z3Failure }) });

onmessage = ({ data }: MessageEvent<ToWorker>) =>
  withEngine(async (engine) => {
    if ("command" in data) engine.command(data.command);
    else if ("z3Failure" in data) z3.fail(data.z3Failure);
    else await z3.start(data.z3).then(() => post({ z3: "ready" }));
    schedule();
  });

turns.port1.onmessage = () =>
  withEngine((engine) => {
    isScheduled = false;
    if (engine.work()) schedule();
  });

function schedule(): void {
  if (!isScheduled) turns.port2.postMessage(undefined);
  isScheduled = true;
}

async function withEngine(job: (engine: Engine) => void | Promise<void>): Promise<void> {
  try {
    if (!hasCrashed) await job(await loaded);
  } catch (error) {
    crash(describe(error));
  }
}
