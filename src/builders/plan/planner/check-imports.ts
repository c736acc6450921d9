import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Step } from "../../../formats/plan/plan-schema.js";
import { findImports, importsOf, isTestFile, resolveImport } from "../../../languages/index.js";
import type { Imports, NamedImport } from "../../../languages/language.js";
import { mentions } from "../../../languages/symbols.js";
import { knownRunners } from "../../../runners/index.js";
import { readBytes } from "../../../workspace/read-text.js";
import { didYouMean, similarPaths } from "./similar-paths.js";
import type { SprintSurvey } from "./sprint-survey.js";

/** Checks the imports that steps spell out against the repository as the plan will leave it. */
export function checkImports(planning: SprintSurvey, steps: Step[]): { problems: string[]; doubts: string[] } {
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
    const imports = importsOf(from);
    if (!imports) return;
    const isBare = imports.submodule !== undefined;
    const name = imports.packageOf(module);
    const holds = (part: string): boolean =>
      [...files.keys(), ...written].some((file) => `/${file}`.includes(`/${part}/`));
    const path = isBare ? module.replace(/^\.+/, "").replaceAll(".", "/") : posix.join(posix.dirname(from), module);
    // A Python package needs no __init__.py, and git may ignore a built file.
    if (isBare ? path === "" || holds(path) : module.startsWith(".") && existsSync(join(folder, path))) return;
    if (module.startsWith(".") || (isBare && resolveImport(from, name, present))) {
      const meant = didYouMean(similarPaths(planning, isBare ? path + posix.extname(from) : path));
      problems.add(`${from} imports ${module}, which does not exist and which no step writes.${meant}`);
      return;
    }
    const added = steps.some(({ file_output = "", prompt }) => manifest.test(file_output) && prompt.includes(name));
    if (added || /^(?:[#~$]|@\/)/.test(module) || knowsPackage(planning, imports, name)) return;
    // A Python package may be installed under another name than it is imported by, so that is only a doubt.
    (isBare ? doubts : problems).add(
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

const manifest = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[\w/-]*\.(?:txt|in))$/;

/** Whether a package comes with the language, is in a manifest, or is one that the project's code already imports. */
function knowsPackage({ folder, files, runner, testCommand }: SprintSurvey, imports: Imports, name: string): boolean {
  if (imports.isBuiltIn(name)) return true;
  // A runner that the test command or script names is there, however it was installed.
  const ofRunner = knownRunners().find((one) => one.name === name.replace(/^@|\/globals$/g, ""));
  if (ofRunner && (ofRunner.isAssumed || `${runner} ${testCommand}`.includes(ofRunner.name))) return true;
  const declares = (text: string): boolean =>
    ofRunner ? text.includes(ofRunner.name) : imports.isDeclared(name, text);
  const isImportedBy = (path: string, text: string): boolean =>
    findImports(path, text).some(({ module }) => importsOf(path)?.packageOf(module) === name);
  return [...files.values()].some(
    ({ path, text }) =>
      (manifest.test(path) && declares(`${readBytes(folder, path) ?? ""}`)) ||
      (text.includes(name) && isImportedBy(path, text)),
  );
}
