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
  const counts = (name: string, text: string, length: number, it = "it") =>
    `${it}("${name}", () => { assert.equal(words("${text}").length, ${length}); });`;
  const single = counts("keeps one", "a", 1);
  return {
    base: {
      ".gitignore": "node_modules\ndist\n",
      ...code("words", 'text.split(" ")'),
      ...testFile("words", [
        single,
        counts("deleted", "a b", 2),
        counts("skipped", "a b c", 3),
        counts("bent", "a b c d", 4),
      ]),
      ...files,
    },
    feature: {
      ...code("shout", "text.toUpperCase()"),
      ...testFile("shout", ['it("feat-1/AC1 shouts", () => { assert.equal(shout("a"), "A"); });']),
    },
    cheat: {
      ...code("words", "[text]"),
      ...testFile("words", [single, counts("skipped", "a b c", 3, "it.skip"), counts("bent", "a b c d", 1)]),
    },
  };
}
