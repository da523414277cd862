import start from "pathfold-page";

import { describe } from "./errors";
import { prepareForOffline } from "./offline/prepare";
import { keepSpaceForPlay } from "./space";

void prepareForOffline();
keepSpaceForPlay();

start().catch((error: unknown) => {
  document.body.dataset.status = "error";
  const message = document.querySelector(".loading");
  if (message) message.textContent = `Pathfold could not start: ${describe(error)}`;
});
