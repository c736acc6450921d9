import path from "node:path";
import { isTestFile } from "../is-test-file.js";
import { type Import, listImports, pythonImports, scriptImports } from "../source/list-imports.js";
import { outlinePython } from "../source/outline-python.js";
import { isScript, parseScript } from "../source/parse-script.js";
import { shapeOfPython, shapeOfScript } from "./shape-of.js";

export interface Version {
  file: string;
  text: string;
}

const addsTests = /^(?:(?:test|it|describe|suite)\b|(?:async )?def test|class Test|@pytest\.mark\.parametrize)/;

/**
 * Whether a test file's old statements all survive, apart from project import paths and imported names, with nothing
 * added but tests. `sources` are the changed files that are not tests: only these can have moved.
 */
export function followsImports(before: Version, after: Version, sources: readonly string[]): boolean {
  const [was, now] = [listImports(before.file, before.text), listImports(after.file, after.text)];
  const [dropped, taken] = [without(was, now), without(now, was)];
  const droppedNames = new Set(dropped.map(({ local }) => local));
  const rebound = taken.filter(({ local }) => droppedNames.has(local));
  const oldNames = new Set(was.map(({ local }) => local));
  const newNames = new Set(now.map(({ local }) => local));
  const lost = dropped.filter(({ local }) => !newNames.has(local));
  const gained = taken.filter((one) => !oldNames.has(one.local) && isOfProject(one, after.file, sources));
  if (dropped.length === 0 || !dropped.every((one) => isOfProject(one, before.file, sources))) return false;
  const mayOverride = ({ local }: Import) => local === "" || local === "*" || oldNames.has(local);
  if (taken.some((one) => mayOverride(one) && !droppedNames.has(one.local))) return false;
  if (!rebound.every((one) => isOfProject(one, after.file, sources))) return false;

  const kept = statementsOf(before, lost);
  let next = 0;
  for (const statement of statementsOf(after, lost.length > 0 ? gained : [])) {
    if (statement.shape === kept[next]?.shape) next++;
    else if (!addsTests.test(statement.text)) return false;
  }
  return next === kept.length;
}

function without(imports: readonly Import[], others: readonly Import[]): Import[] {
  const keyOf = ({ statement }: Import) => statement.replace(/["';\s]/g, "");
  const known = new Set(others.map(keyOf));
  return imports.filter((one) => !known.has(keyOf(one)));
}

function isOfProject({ module }: Import, file: string, sources: readonly string[]): boolean {
  if (file.endsWith(".py")) {
    const dots = module.search(/[^.]|$/);
    const from = dots === 0 ? "" : path.posix.join(path.posix.dirname(file), "../".repeat(dots - 1));
    if (isTestFile(`${path.posix.join(from, module.slice(dots).replaceAll(".", "/") || "__init__")}.py`)) return false;
    if (dots > 0) return true;
    const [first] = module.split(".");
    return sources.some((source) =>
      source
        .replace(/\.py$/, "")
        .split("/")
        .includes(first ?? ""),
    );
  }
  if (module.startsWith(".")) return !isTestFile(path.posix.join(path.posix.dirname(file), module));
  return /^(#|[@~]\/)/.test(module);
}

/** The statements that are not imports. In a `shape`, the renamed imports all read alike. */
function statementsOf({ file, text }: Version, renamed: readonly Import[]): { text: string; shape: string }[] {
  const names = new Set(renamed.map(({ local }) => local));
  const script = isScript(file) ? parseScript(file, text) : undefined;
  if (script) {
    return script.statements
      .filter((one) => scriptImports(script, one).length === 0)
      .map((one) => ({ text: script.textOf(one), shape: shapeOfScript(one, names) }));
  }
  return outlinePython(text)
    .filter((block) => pythonImports(block).length === 0)
    .map(({ start, end }) => text.slice(start, end))
    .map((one) => ({ text: one, shape: shapeOfPython(one, names) }));
}
