import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import type { ScratchProject } from "./scratch-project.js";

const installed = path.resolve(import.meta.dirname, "../../node_modules");

/** Copies, since a sandbox shows nothing that a link to our own packages would lead to. */
export function lendPlaywright(project: ScratchProject) {
  for (const name of ["@playwright/test", "playwright", "playwright-core"])
    cpSync(path.join(installed, name), project.path(`node_modules/${name}`), { recursive: true, dereference: true });
  mkdirSync(project.path("node_modules/.bin"));
  symlinkSync("../@playwright/test/cli.js", project.path("node_modules/.bin/playwright"));
  return project;
}

export const playwrightTests = (...tests: string[]) =>
  `import { expect, test } from "@playwright/test";\n${tests.join("\n")}\n`;
