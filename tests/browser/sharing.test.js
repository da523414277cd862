// Links, history, drafts, files and options.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { serve } from "../../www/server.js";
import { linkTo } from "./support/playground.js";
import { NESTED } from "./support/programs.js";
import { scenario } from "./support/site.js";

const TWO_FILES = {
  "main.c": "int share(int total, int people);\nint main(void) { return share(6, 3); }",
  "share.c": "int share(int total, int people) {\n    return people < 0 ? 0 : total / people;\n}",
};

scenario("a link restores files, options, entry function, step and panels", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  assert.equal((await user.open(linkTo(TWO_FILES))).verdict, "safe");
  await user.click("Options");
  await user.page.getByLabel("Entry function").fill("share");
  await user.press("Enter");
  assert.equal((await user.result()).verdict, "faulty");
  await user.click("Path condition");
  await user.click(/^Division by zero/);
  const link = await user.share();
  await user.page.waitForURL(link);

  const friend = await visit();
  await friend.open(new URL(link).hash);
  await friend.sees(".finding.selected", "share.c:2");
  await friend.sees(".current-line", "total / people");
  await friend.sees(".clauses", "people >= 0");
  assert.equal(await friend.page.getByLabel("Entry function").inputValue(), "share");
  assert.equal(await friend.share(), link);

  await friend.page.getByLabel("division by zero", { exact: true }).uncheck();
  assert.equal((await friend.result()).findings, "0");
});

scenario("the address is never stale, and back and forward work", async (visit) => {
  const user = await visit();
  const link = linkTo(NESTED);
  await user.open();
  await user.page.goto(user.url + link);
  await user.sees(".cm-line", "x > 5");
  await user.page.goBack();
  await user.sees(".cm-line", "toss");
  await user.page.goForward();
  await user.sees(".cm-line", "x > 5");
  await user.paste("int main(void) { return 1; }");
  assert.notEqual(await user.page.evaluate(() => location.hash), link);
  await user.click("Open");
  await user.click(/^The opening example/);
  await user.sees(".cm-line", "toss");
  await user.page.goBack();
  await user.sees(".cm-line", "return 1; }");
  await user.page.goForward();
  await user.sees(".cm-line", "toss");
});

scenario("a draft survives a reload, a link, and edits to that link", async (visit) => {
  const user = await visit();
  await user.open();
  await user.paste("// My homework\nint main(void) { return 0; }");
  await user.page.reload();
  await user.sees(".cm-line", "My homework");
  await user.page.goto(user.url + linkTo(NESTED));
  await user.sees(".cm-line", "x > 5");
  await user.paste("// Something else");

  await user.open();
  await user.sees(".cm-line", "Something else");
  await user.click("Open");
  await user.click(/^My homework/);
  await user.sees(".cm-line", "My homework");
});

scenario("files come by picker or by drop, in any encoding, and stand in tabs", async (visit) => {
  const user = await visit({ reducedMotion: "reduce" });
  await user.open();
  await user.click("Open");
  const [picker] = await Promise.all([user.page.waitForEvent("filechooser"), user.click(/^Files from disk/)]);
  const buffer = Buffer.from(
    `\ufeff${TWO_FILES["main.c"].replace("3", "0").replace("\n", "\r\n")}`,
    "utf16le",
  );
  await picker.setFiles({ name: "main.c", mimeType: "text/plain", buffer });
  await user.sees(".cm-line:nth-child(2)", "share(6, 0)");

  await user.drop("share.c", TWO_FILES["share.c"]);
  await user.sees(".finding", "share.c:2");
  await user.page.getByLabel("File name").fill("divide.c");
  await user.press("Enter");
  await user.sees(".finding", "divide.c:2");
  await user.click("Close this file");
  await user.sees(".verdict", "Safe");
});

scenario(
  "the snippet from Share works in another site's frame, and leads to the full page",
  async (visit) => {
    const user = await visit();
    await user.open(linkTo(NESTED));
    await user.click("Share");
    const root = await mkdtemp(join(tmpdir(), "pathfold-course-"));
    await writeFile(join(root, "index.html"), await user.page.getByLabel("HTML to embed").inputValue());
    const course = await serve({ root });
    try {
      const student = await visit();
      await student.page.goto(course.url);
      const frame = student.page.frameLocator("iframe");
      await frame.locator("body[data-verdict=faulty] .embedded .tree canvas").waitFor();
      assert.equal(await frame.locator(".graph").isVisible(), false);
      const [full] = await Promise.all([
        student.page.context().waitForEvent("page"),
        frame.getByText("Open in Pathfold").click(),
      ]);
      await full.locator("body[data-verdict=faulty] .graph").waitFor();
    } finally {
      course.close();
      await rm(root, { recursive: true });
    }
  },
);

scenario("a link opens after a mail program has had it, and a damaged one says so", async (visit) => {
  const link = linkTo(NESTED);
  const user = await visit();
  assert.equal((await user.open(`${link.replace("/", "%2F")}).`)).verdict, "faulty");
  const other = await visit();
  await other.open(link.slice(0, -20));
  await other.sees(".notice", "cut short");
  await other.sees(".verdict", "Safe");
  assert.deepEqual(await other.result(), { status: "error" });
  await other.click("Dismiss");
  await other.sees("body[data-verdict=safe]");
});
