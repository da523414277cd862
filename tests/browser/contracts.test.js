// Saying what valid input is: in one click from a finding, and in the Inputs panel.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

const UNCHECKED = `#include <stdio.h>
int main(void) {
    int a, b;
    scanf("%d%d", &a, &b);
    if (a > 0) return 1;
    return b > 0;
}`;

scenario("an unchecked call is one item, which one click takes for granted", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open(linkTo(UNCHECKED));
  await user.sees(".verdict p", "No fault on well-formed input; 1 unchecked call.");
  assert.equal(await user.page.locator(".finding.error").count(), 1);
  await user.sees(".finding.unchecked", "If this scanf fails, a and b are unset. That leads to 2 faults.");
  await user.click("Assume well-formed input");
  await user.sees(".verdict p", "No input leads to a fault, if the input is well-formed.");
});

scenario(
  "a finding offers its precondition, and the Inputs panel changes an array's length",
  async (visit) => {
    const user = await visit({ reducedMotion: "reduce" });
    await user.open(linkTo("int last(const int *a, int n) { return a[n - 1]; }", {}, { panels: ["inputs"] }));
    await user.sees("[data-panel=inputs]", "a: n elements");
    await user.click("Assume n > 0");
    await user.sees("body[data-verdict=safe]");

    const length = user.page.getByLabel("Elements of a in last");
    await length.fill("3");
    await length.press("Enter");
    await user.sees("[data-panel=inputs]", "a: 3 elements");
    await user.sees("body[data-verdict=faulty]");

    const another = user.page.getByLabel("Add an assumption");
    await another.fill("m < 4");
    await another.press("Enter");
    await user.click("Drop this assumption");
    await user.sees("body[data-verdict=faulty]");
  },
);
