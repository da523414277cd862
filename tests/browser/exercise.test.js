// Comparing with a reference, and an exercise from its making to its solution.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

/** @param {string} name @param {string} test */
const program = (name, test) => `#include <stdio.h>
int main(void) {
    int ${name};
    scanf("%d", &${name});
    if (${name} ${test})
        puts("pass");
    else
        puts("fail");
}
`;
const [REFERENCE, START] = [program("secret", ">= 50"), program("mark", "> 50")];
const TASK = "Print `pass` from 50 on. <img src=x onerror=alert(1)>";

/** @param {import("./support/playground.js").Playground} user */
const sides = (user) => user.page.locator(".sides pre").allTextContents();

scenario(
  "a difference shows its input and outputs, and a link names a step of both programs",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(REFERENCE));
    await user.click("Open");
    await user.click(/^Compare with a reference/);
    await user.sees("body[data-verdict=same]");
    await user.paste(START);
    await user.sees("body[data-verdict=different]");
    assert.deepEqual(await sides(user), ["50\n", "pass\n", "fail\n"]);
    await user.sees(".claim", "line 8");

    await user.click("Step through");
    await user.sees(".reference .current-line");
    await user.press("End", "ArrowLeft", "ArrowLeft");
    await user.sees(".source .current-line");
    const line = await user.page.locator(".current-line").textContent();
    const friend = await visit();
    await friend.page.goto(await user.share());
    await friend.sees(".claim", "Stop stepping");
    assert.equal(await friend.page.locator(".source .current-line").textContent(), line);
    assert.equal((await friend.picture()).items, (await user.picture()).items);

    await friend.click("Stop stepping");
    await friend.click("Try an input");
    await friend.page.getByLabel("Standard input").fill("7");
    await friend.sees(".claim", "They agree on this input");
    await friend.click("Text");
    await friend.sees("body[data-verdict=same]");
  },
);

scenario(
  "a student solves an exercise without seeing its reference, and keeps the attempt",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo(REFERENCE));
    await user.click("Open");
    await user.click(/^Compare with a reference/);
    await user.paste(START);
    await user.click("Make an exercise");
    await user.page.getByLabel("Task").fill(TASK);
    await user.sees(".menu", "a link can’t keep it secret");
    const link = await user.page.getByLabel("Link for students").inputValue();

    await user.click(/^Open it as a student/);
    await user.sees(".task", "<img src=x onerror=alert(1)>");
    await user.sees("body[data-verdict=different]");
    await user.click("Step through");
    await user.sees(".claim", "Stop stepping");
    await user.press("ArrowRight");
    await user.sees(".narration", "out of sight");
    await user.click("Inspect");
    assert.equal(await user.page.getByText(/\bsecret\b(?!:)/).count(), 0);

    await user.paste(program("mark", "> 49"));
    await user.sees("body[data-verdict=same]");
    await user.click("Start again");
    await user.sees("body[data-verdict=different]");
    await user.page.goto("about:blank");
    await user.page.goto(link);
    await user.click(/^Go on with your attempt/);
    await user.sees("body[data-verdict=same]");
  },
);
