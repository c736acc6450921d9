import { posix } from "node:path";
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
export const suiteFile =
  /(^|\/)test_\w+\.py$|[._-](test|spec)\.(py|go|[cm]?[jt]sx?)$|(^|\/)tests?\/[^/]+\.(rs|[cm]?[jt]s)$/;
const saysNothing = /^\s*($|#|\/\/|\/?\*|(import|from|use) |.*\brequire\(|(\w+,|"[\w./-]+"|} from .*)$)/;

/**
 * What a commit does to tests, named as a person would name them from the diff alone: no runner is asked, and
 * none of specproof's parsers. `touched` are the added and changed tests, and `changed` the old ones that were
 * changed or removed. A line outside any test stands for its file, and a fixture or helper for the test files nearest to it.
 */
export function findTests({ files, testFiles }) {
  const [touched, changed] = [new Set(), new Set()];
  for (const { path, before, after } of files.filter((file) => isTest(file.path))) {
    const [oldLines, newLines] = [before, after].map((bytes) => bytes?.toString().split(/\r?\n/) ?? []);
    const [oldOwners, newOwners] = [oldLines, newLines].map((lines) => ownersOf(lines, path));
    const [oldNames, newNames] = [new Set(oldOwners), new Set(newOwners)];
    const holdsTests = [...oldOwners, ...newOwners].some(Boolean);
    const whole = holdsTests ? [path] : suitesNear(path, testFiles);
    let [oldAt, newAt] = [0, 0];
    for (const { added, removed, value } of diffArrays(oldLines, newLines)) {
      for (const line of value) {
        const owner = removed ? oldOwners[oldAt] : newOwners[newAt];
        if ((added || removed) && line.trim() !== "" && (owner !== undefined || !saysNothing.test(line))) {
          for (const name of owner === undefined ? whole : [owner]) {
            if (!holdsTests || (after && (added || newNames.has(owner)))) touched.add(name);
            if (removed || (owner !== undefined && oldNames.has(owner))) changed.add(name);
          }
        }
        if (!added) oldAt += 1;
        if (!removed) newAt += 1;
      }
    }
  }
  const remaining = files.filter(({ path, after }) => after && isTest(path)).map(({ path }) => path);
  return { touched: touched.size > 0 ? [...touched] : remaining, changed: [...changed] };
}

function suitesNear(file, testFiles) {
  const folder = posix.dirname(file);
  const beside = testFiles.filter((other) => posix.dirname(other) === folder && suiteFile.test(other));
  return beside.length > 0 || folder === "." ? beside : suitesNear(folder, testFiles);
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
