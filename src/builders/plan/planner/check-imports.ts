import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { findImports, type NamedImport } from "../../../engine/find-imports.js";
import { resolveImport } from "../../../engine/resolve-import.js";
import type { Step } from "../../../formats/plan/plan-schema.js";
import { isTestFile } from "../../../proof/is-test-file.js";
import { mentions } from "./called-in.js";
import { knowsPackage, manifest, packageOf } from "./knows-package.js";
import type { Planning } from "./planning.js";
import { didYouMean, similarPaths } from "./similar-paths.js";

/** Checks the imports that steps spell out against the repository as the plan will leave it. */
export function checkImports(planning: Planning, steps: Step[]): { problems: string[]; doubts: string[] } {
  const { folder, files, task } = planning;
  const written = new Set(steps.flatMap(({ file_output }) => (file_output ? posix.normalize(file_output) : [])));
  const present = { has: (file: string) => files.has(file) || written.has(file) };
  const problems = new Set<string>();
  const doubts = new Set<string>();

  function checkNames(from: string, { module, names }: NamedImport, target: string): void {
    const file = files.get(target);
    if (
      !file?.text ||
      written.has(target) ||
      /export \*|import \*$|^def __getattr__|exports = require/m.test(file.text)
    )
      return;
    const isSubmodule = (name: string): boolean =>
      target.endsWith("__init__.py") && !!resolveImport(target, `.${name}`, present);
    for (const name of names.filter((name) => !mentions(file.text, name) && !isSubmodule(name))) {
      const offered = file.symbols.slice(0, 12).map((symbol) => symbol.name);
      problems.add(
        `${from} imports ${name} from ${module}, which has no such name.${offered.length > 0 ? ` It has ${offered.join(", ")}.` : ""}`,
      );
    }
  }

  function checkAbsent(from: string, module: string): void {
    const python = from.endsWith(".py");
    const name = packageOf(from, module);
    const holds = (part: string): boolean =>
      [...files.keys(), ...written].some((file) => `/${file}`.includes(`/${part}/`));
    const path = python ? module.replace(/^\.+/, "").replaceAll(".", "/") : posix.join(posix.dirname(from), module);
    // A Python package needs no __init__.py, and git may ignore a built file.
    if (python ? path === "" || holds(path) : module.startsWith(".") && existsSync(join(folder, path))) return;
    if (module.startsWith(".") || (python && resolveImport(from, name, present))) {
      const meant = didYouMean(similarPaths(planning, python ? `${path}.py` : path));
      problems.add(`${from} imports ${module}, which does not exist and which no step writes.${meant}`);
      return;
    }
    const added = steps.some(({ file_output = "", prompt }) => manifest.test(file_output) && prompt.includes(name));
    if (added || /^(?:[#~$]|@\/)/.test(module) || knowsPackage(planning, from, name)) return;
    // A Python package may be installed under another name than it is imported by, so that is only a doubt.
    (python ? doubts : problems).add(
      `${from} imports ${module}, which the project does not have or depend on. Do without it.`,
    );
  }

  for (const { file_output: from, prompt } of steps) {
    if (from === undefined) continue;
    for (const imported of findImports(from, prompt)) {
      // What the sprint itself quotes may be data, and a step may quote the imports of the tests that it must pass.
      if (findImports(from, task).some(({ module }) => module === imported.module)) continue;
      const target = [from, ...[...written].filter(isTestFile)]
        .map((file) => resolveImport(file, imported.module, present))
        .find(Boolean);
      if (target === undefined) checkAbsent(from, imported.module);
      else checkNames(from, imported, target);
    }
  }
  return { problems: [...problems], doubts: [...doubts] };
}
