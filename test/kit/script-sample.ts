import { mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import type { RunnerSample } from "./runner-cases.js";
import type { Files, ScratchProject } from "./scratch-project.js";

export const installed = path.resolve(import.meta.dirname, "../../node_modules");

/** Gives a project some of this package's own tools, so that nothing is downloaded. */
export function lendPackages(project: ScratchProject, packages: Record<string, string>) {
  mkdirSync(project.path("node_modules/.bin"), { recursive: true });
  for (const [name, program] of Object.entries(packages)) {
    symlinkSync(path.join(installed, name), project.path(`node_modules/${name}`));
    symlinkSync(path.join(installed, ".bin", program), project.path(`node_modules/.bin/${program}`));
  }
}

/** A CommonJS project for a runner with `describe` and `it`, which `preamble` may have to import. */
export function scriptSample(files: Files, { preamble = "", folder = "" } = {}): RunnerSample {
  const testFile = (name: string, cases: string[]) => ({
    [`${folder}test/${name}.test.js`]: [
      preamble,
      'const assert = require("node:assert");',
      `const { ${name} } = require("../lib/${name}.js");`,
      `describe("${name}", () => {\n${cases.join("\n")}\n});\n`,
    ].join("\n"),
  });
  const code = (name: string, body: string) => ({
    [`${folder}lib/${name}.js`]: `exports.${name} = (text) => ${body};\n`,
  });
  const splits = 'it("splits", () => { assert.equal(words("a b").length, 2); });';
  const single = 'it("keeps one", () => { assert.equal(words("a").length, 1); });';
  return {
    base: {
      ".gitignore": "node_modules\ndist\n",
      ...code("words", 'text.split(" ")'),
      ...testFile("words", [splits, single]),
      ...files,
    },
    feature: {
      ...code("shout", "text.toUpperCase()"),
      ...testFile("shout", ['it("feat-1/AC1 shouts", () => { assert.equal(shout("a"), "A"); });']),
    },
    broken: code("words", "[text]"),
    deleted: testFile("words", [single]),
    skipped: testFile("words", [splits.replace("it(", "it.skip("), single]),
    bent: testFile("words", [splits.replace("2", "1"), single]),
  };
}
