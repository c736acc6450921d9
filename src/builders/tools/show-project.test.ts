import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { estimateTokens } from "../../models/model.js";
import { showProject } from "./show-project.js";

const lines = (count) => Array.from({ length: count }, (_, n) => `export function retry${n}() {}\n`).join("");
const files = {
  "AGENTS.md": "Count in cents.",
  "src/queue.js": "export function retryUpload() {\n  return 'queued';\n}\n",
  "test/helper.js": lines(150),
  "logo.bin": "\0\0",
  "package-lock.json": "{}",
  ".env": "KEY=hunter2",
  "service-account.json": '"hunter2"',
};
const show = (tree, task, window = 200_000) => showProject(new ScratchProject(tree).root, task, window);

test("a small project is shown whole, but for secrets, lockfiles and what is not text", async () => {
  const text = await show(files, "anything");
  for (const file of ["AGENTS.md", "src/queue.js", "test/helper.js"]) expect(text).toContain(files[file]);
  expect(text).toMatch(/## Other files\nlogo\.bin\nservice-account\.json$/);
  expect(text).not.toMatch(/hunter2|package-lock/);
  expect(await show({}, "anything")).toBe("");
});

test("of a larger one, only a file that the sprint gives by its path is shown, and never in part", async () => {
  const large = { ...files, "src/long.js": lines(2000) };
  const headings = async (task) => (await show(large, task)).match(/^## .*/gm);
  expect(await headings("Retry an upload")).toEqual(["## AGENTS.md", "## Files"]);
  expect(await headings("See `src/long.js` and src/queue.js.")).toEqual([
    "## AGENTS.md",
    "## Files",
    "## src/queue.js",
  ]);
});

test("it takes at most a sixth of the window, and little of one that is unknown", async () => {
  expect(estimateTokens(await show({ "a.js": lines(600) }, "a.js", Infinity))).toBeLessThanOrEqual(3000);
  expect(estimateTokens(await show(files, "test/helper.js", 6000))).toBeLessThanOrEqual(1000);
});
