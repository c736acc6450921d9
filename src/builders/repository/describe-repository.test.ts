import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { findImports } from "../../languages/index.js";
import { estimateTokens } from "../../models/model.js";
import { describeRepository } from "./describe-repository.js";

const retry = 'import { pause } from "./zz.js";\nexport function retryUpload(job) {\n  return pause(job.failed);\n}\n';
const files = {
  "AGENTS.md": "Count in cents.",
  "src/greet.js": "export function greet(name) {\n  return 'Hello ' + name;\n}\n",
  "src/queue.js": retry,
  "src/zz.js": "export function pause() {}\n",
  "test/queue.test.js": 'test("retries a failed upload", () => {});\n',
  "vendor/upload.js": retry,
};
const describe = (tree, request, tokens = 3000) => describeRepository(new ScratchProject(tree).root, request, tokens);

test("an empty folder has no description", async () => {
  expect(await describe({}, "anything")).toBe("");
});

test("a request finds its file by stems, ahead of tests and vendored code, and its imports rise with it", async () => {
  const text = await describe(files, "Failed uploads are retried too soon");
  expect(text.match(/^## .*/gm)).toEqual([
    "## AGENTS.md",
    "## Files",
    "## src/queue.js",
    "## An existing test: test/queue.test.js",
  ]);
  expect(text).toMatch(/## Files\nsrc\/queue\.js\n.*src\/zz\.js.*src\/greet\.js/s);
});

test.each(["Turn a name into a slug for links", "greetAll(names) in src/all.js says hello to each name"])(
  "code that only sounds alike is not shown: %s",
  async (request) => {
    expect(await describe(files, request)).not.toContain("'Hello '");
  },
);

test("a long file is shown in excerpts, and no budget is exceeded", async () => {
  const filler = Array.from({ length: 300 }, (_, n) => `export function other${n}() {\n  return "é${n}";\n}\n`).join(
    "",
  );
  const { root } = new ScratchProject({
    ...files,
    "AGENTS.md": "Règle. ".repeat(900),
    "src/queue.js": filler + retry + filler,
  });
  const request = "retryUpload() waits too little";
  expect(await describeRepository(root, request, 2000)).toMatch(/Lines \d+-\d+:[^#]*pause\(job\.failed\)/);
  for (const tokens of [0, 20, 100, 500, 2000]) {
    expect(estimateTokens(await describeRepository(root, request, tokens))).toBeLessThanOrEqual(tokens);
  }
});

test("an import is found amid prose, with its names", () => {
  const name = fc.stringMatching(/^[A-Z]\w{0,10}$/);
  const found = fc.property(name, fc.array(name, { minLength: 1 }), (module, names) => {
    const list = names.join(", ");
    expect(findImports("a.ts", `Use import { ${list} } from "${module}" here.`)).toEqual([{ module, names }]);
    expect(findImports("a.py", `Use from ${module} import ${list}, and go on.`)).toEqual([{ module, names }]);
  });
  fc.assert(found, { seed: 1 });
});
