import start from "pathfold-page";

import { describe } from "./errors";
import { revealExperiments } from "./lesson";
import { prepareForOffline } from "./offline/prepare";

void prepareForOffline();
revealExperiments();

start().catch((error: unknown) => {
  document.body.dataset.status = "error";
  const message = document.querySelector(".loading");
  if (message) message.textContent = `Pathfold could not start: ${describe(error)}`;
});
