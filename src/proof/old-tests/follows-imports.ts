import { isTestFile, languageOf, listImports } from "../../languages/index.js";
import type { Import } from "../../languages/language.js";

interface Version {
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
  const imports = languageOf(file)?.imports;
  return imports?.isOwn(module, sources) === true && !isTestFile(imports.pathOf(file, module) ?? "");
}

function statementsOf({ file, text }: Version, renamed: readonly Import[]) {
  return languageOf(file)?.imports?.statements(file, text, new Set(renamed.map(({ local }) => local))) ?? [];
}
