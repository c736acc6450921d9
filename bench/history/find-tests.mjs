import { diffArrays } from "diff";
import { isTest } from "./read-history.mjs";

/** A line that opens a test or a suite. The name is the first group that matched. */
const openings = [
  [/\.py$/, /^\s*(?:async )?(?:def (test\w*)|class (Test\w*|\w+Tests?(?:Case)?)\b)/],
  [/\.go$/, /^func ((?:Test|Example|Fuzz)\w*)\(/],
  [/\.rs$/, /^\s*(?:async )?fn (\w+)\(\)/],
  [
    /\.[cm]?[jt]sx?$/,
    /^\s*(?:await )?(?:t\.)?(?:test|it|describe)(?:\.\w+)?\(\s*(?:'((?:\\.|[^'])+)'|"((?:\\.|[^"])+)"|`([^`$]+)`)/,
  ],
];
const saysNothing = /^\s*($|#|\/\/|\/?\*|(import|from|use) |.*\brequire\(|(\w+,|"[\w./-]+"|} from .*)$)/;

/**
 * What a commit does to tests, named as a person would name them from the diff alone: no runner is asked, and
 * none of specproof's parsers. `touched` are the added and changed tests, and `changed` the old ones that were
 * changed or removed. A line outside any test, as in a table or a fixture, stands for its whole file.
 */
export function findTests(files) {
  const [touched, changed] = [new Set(), new Set()];
  for (const { path, before, after } of files.filter((file) => isTest(file.path))) {
    const [oldLines, newLines] = [before, after].map((bytes) => bytes?.toString().split(/\r?\n/) ?? []);
    const [oldOwners, newOwners] = [oldLines, newLines].map((lines) => ownersOf(lines, path));
    const oldNames = new Set(oldOwners);
    let [oldAt, newAt] = [0, 0];
    for (const { added, removed, value } of diffArrays(oldLines, newLines)) {
      for (const line of value) {
        const owner = removed ? oldOwners[oldAt] : newOwners[newAt];
        if ((added || removed) && line.trim() !== "" && (owner !== undefined || !saysNothing.test(line))) {
          if (after && (added || newOwners.includes(owner))) touched.add(owner ?? path);
          if (removed || (owner !== undefined && oldNames.has(owner))) changed.add(owner ?? path);
        }
        if (!added) oldAt += 1;
        if (!removed) newAt += 1;
      }
    }
  }
  const remaining = files.filter(({ path, after }) => after && isTest(path)).map(({ path }) => path);
  return { touched: touched.size > 0 ? [...touched] : remaining, changed: [...changed] };
}

/** For each line, the innermost named test or suite that holds it, going by indentation. Decorators are their test's. */
function ownersOf(lines, path) {
  const opening = openings.find(([kind]) => kind.test(path))?.[1];
  const indentOf = (line) => line.search(/\S/);
  const closes = (line) => /^\s*[)\]}]/.test(line);
  const owners = lines.map(() => undefined);
  for (const [at, line] of lines.entries()) {
    const name = opening?.exec(line)?.slice(1).find(Boolean);
    if (name === undefined) continue;
    const isInside = (other) => other.trim() === "" || indentOf(other) + Number(closes(other)) > indentOf(line);
    let [start, end] = [at, at + 1];
    for (let above = at - 1; above >= 0 && lines[above].trim() !== ""; above--) {
      if (/^\s*(@|#\[)/.test(lines[above]) && indentOf(lines[above]) === indentOf(line)) start = above;
      else if (!isInside(lines[above])) break;
    }
    if (path.endsWith(".rs") && !lines.slice(start, at).some((above) => above.includes("test"))) continue;
    while (end < lines.length && isInside(lines[end])) end++;
    // A raw string may hold lines of any indentation, so in Go only the function's own brace ends it.
    if (path.endsWith(".go") && !line.endsWith("}")) end = lines.indexOf("}", at) + 1;
    owners.fill(name.replace(/\\(.)/g, "$1"), start, end);
  }
  return owners;
}
