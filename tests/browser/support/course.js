// The lessons and the gallery, as their Markdown files describe them.

import { readdirSync, readFileSync } from "node:fs";

const WWW = new URL("../../../www/", import.meta.url);

export const LESSONS = readdirSync(new URL("lessons", WWW))
  .filter((name) => name.endsWith(".md"))
  .sort()
  .map((name) => read(`lessons/${name}`));

export const GALLERY = read("examples/README.md").experiments;

/** @param {string} path */
function read(path) {
  const text = readFileSync(new URL(path, WWW), "utf8").replaceAll(/^> ?|\r/gm, "");
  const experiments = [...text.matchAll(/^```run (.*)\n([^]*?)^```/gm)].map(([, label, lines]) => {
    /** @param {string} key */
    const values = (key) => [...lines.matchAll(new RegExp(`^${key}: (.*)`, "gm"))].map((match) => match[1]);
    // A comparison has only a verdict.
    const [verdict, paths, merged] = values("expect")[0]
      .split(", ", values("reference").length > 0 ? 1 : 3)
      .map((part) => part.split(" ")[0]);
    const script = [...lines.matchAll(/^(shows|hides|click|press|type): (.*)/gm)].map(([, verb, what]) => ({
      verb,
      what,
    }));
    return { label, expected: { verdict, paths, merged }, script };
  });
  return {
    name: path.replace(/^.*\d-|\.md$/g, ""),
    title: text.split("\n")[0].slice("# ".length),
    experiments,
  };
}

/**
 * @param {import("./playground.js").Playground} user
 * @param {string} label
 */
export async function openExample(user, label) {
  await user.click("Open");
  await user.click(/^Gallery/);
  await user.page.locator(".gallery .item", { has: user.page.getByText(label, { exact: true }) }).click();
  return user.result();
}
