// The picture of memory.

import assert from "node:assert/strict";

import { linkTo } from "./support/playground.js";
import { scenario } from "./support/site.js";

/** @typedef {import("./support/playground.js").Playground} Playground */

/**
 * @param {Playground} user
 * @param {string} source has a fault, at which the picture is taken
 */
async function showFault(user, source) {
  await user.open(linkTo(`#include <stdlib.h>\n#include <string.h>\n${source}`, {}, { panels: ["state"] }));
  await user.page.locator(".finding.error .heading").first().click();
  await user.sees(".faulting");
}

/**
 * @param {Playground} user
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
async function box(user, selector, hasText) {
  const found = await user.page.locator(selector, { hasText }).first().boundingBox();
  assert(found);
  return found;
}

scenario("a tree hangs from its root, and no arrow runs through a value", async (visit) => {
  const user = await visit({ reducedMotion: "reduce", viewport: { width: 1700, height: 1000 } });
  await showFault(
    user,
    `struct tree { struct tree *left; int key; struct tree *right; };
struct tree *node(struct tree *left, int key, struct tree *right) {
    struct tree *t = malloc(sizeof *t);
    *t = (struct tree){left, key, right};
    return t;
}
int main(void) {
    struct tree *low = node(0, 111, 0), *high = node(0, 333, 0), *root = node(low, 222, high);
    return root->left->left->key;
}`,
  );
  await user.sees(".arrows path:nth-child(5)");
  const [low, root, high] = await Promise.all(["111", "222", "333"].map((key) => box(user, ".object", key)));
  assert(root.y < low.y && low.y === high.y && low.x < root.x && root.x < high.x);
  const crossed = await user.page.evaluate(() => {
    const values = [...document.querySelectorAll(".cell:not([data-target]) .value")];
    const points = [...document.querySelectorAll("path")]
      .filter((path) => path.closest(".arrows"))
      .flatMap((path) =>
        Array.from({ length: path.getTotalLength() }, (_, at) =>
          path.getPointAtLength(at).matrixTransform(path.getScreenCTM() ?? undefined),
        ),
      );
    return values.filter((value) => {
      const { left, right, top, bottom } = value.getBoundingClientRect();
      return points.some(({ x, y }) => left < x && x < right && top < y && y < bottom);
    }).length;
  });
  assert.equal(crossed, 0);
});

scenario("rows line up, a union shows every member, and a hidden variable says so", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await showFault(
    user,
    `int main(void) {
    int m[2][2] = {{7, 8}, {123456, 9}}, *p = &m[1][0], x = 1;
    union { int whole; short halves[2]; } u = {65538};
    { int x = 0; return *p / x; }
}`,
  );
  await user.sees(".variable", "&m[1][0]");
  await user.sees(".value[data-pointed]", "123456");
  const [above, below] = [await box(user, ".table .value", "8"), await box(user, ".table .value", "9")];
  assert(above.x === below.x && above.y < below.y);
  await user.sees(".union", /\.whole65538\.halves0211$/);
  await user.sees(".variable.shadowed", "line 4, hidden");
});

scenario("an overflow shows the elements that it touches, and those that are not there", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await showFault(user, `int main(void) { char name[4] = "ab"; strcpy(name + 2, "cdef"); }`);
  await user.sees(".variable.faulty .outside", "4…6");
  assert.deepEqual(await user.page.locator(".cell.faulty > small").allTextContents(), ["2", "3"]);
});
