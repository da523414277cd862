import start from "pathfold-page";

import { describe } from "./errors";

start().catch((error: unknown) => {
  document.body.dataset.status = "error";
  const message = document.querySelector(".loading");
  if (message) message.textContent = `Pathfold could not start: ${describe(error)}`;
});
