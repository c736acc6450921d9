import { posix } from "node:path";
import { plainLine } from "../../../formats/plain-text.js";
import { findExamples } from "../../../languages/find-examples.js";
import { languageOf } from "../../../languages/index.js";
import { pythonDialect } from "../../../languages/python/write-tests.js";
import { mentions } from "../../../languages/symbols.js";
import { apart, type Dialect, type PlannedTest, snakeCase } from "../../../languages/test-writing.js";
import { declares } from "../engine/choose-excerpts.js";
import type { SprintSurvey } from "./sprint-survey.js";

/** One test for each criterion that asks for one, under the planner's name for it or one from the criterion's words. */
export function plannedTests(
  { sprint, files, smallBuilder }: SprintSurvey,
  file: string,
  { idName, naturalName }: Pick<Dialect, "idName" | "naturalName">,
  proposed: readonly { criterion: string; name: string }[] = [],
): PlannedTest[] {
  const taken = new Set<string>();
  const isFree = (name: string): boolean => !taken.has(name) && !holdsTest(files.get(file)?.text ?? "", name);
  return sprint.criteria
    .filter(({ method }) => method === "test")
    .map(({ id, text, testIds }) => {
      const checks = text.replace(/\s+/g, " ").trim();
      if (smallBuilder) {
        // Words with digits could spell another criterion's id.
        const words = (checks.split(/, |\. |\(/)[0] ?? "").split(" ").filter((word) => /^\p{L}+$/u.test(word));
        const start = words.slice(0, 8).map((word) => word.toLowerCase());
        return { criterion: id, name: idName(testIds[0] ?? [id], start), checks };
      }
      const own = proposed.find(({ criterion }) => criterion === id)?.name ?? "";
      const names = [plainLine(own), phraseOf(checks)].filter(
        (phrase) => /\p{L}/u.test(phrase) && phrase.length <= 120,
      );
      let name = names.map(naturalName).find(isFree);
      for (let count = 2; name === undefined; count++)
        name = [naturalName(`${names[0] ?? "case"} ${count}`)].find(isFree);
      taken.add(name);
      return { criterion: id, name, checks };
    });
}

const onlyExample =
  /^(?:When )?`?((?:[\w$]+\.)*)(([\w$]+)\(.*\))`?(?: is called, then it)? (?:still |should )?returns? `?(.+?)`?\.?$/;
const literal = /^(?:["'[({]|-?\d|(?:true|false|null|True|False|None)$)/;

/** A small model that is left to write an assertion adds others, with values that it invents. */
export function withExample(test: PlannedTest, imports: string[]): PlannedTest {
  const [, owner = "", call = "", name = "", stated = ""] =
    onlyExample.exec(test.checks.replace(/ \(as the spec has it in \S+\)$/, "")) ?? [];
  const [read] = findExamples(`${call} == ${stated}`, [name]);
  const bound = imports.map((line) => line.replace(/["'].*["']|^from \S+/, "")).join("\n");
  const start = [owner, ""].find((one) => mentions(bound, one.split(".")[0] || name));
  const isSure = read?.call === call && read.stated === stated && literal.test(stated) && start !== undefined;
  return isSure ? { ...test, example: { call: start + call, stated } } : test;
}

/** A criterion's first sentence, less its wording for a spec and any sign that would need escaping in a name. */
function phraseOf(criterion: string): string {
  const words = (criterion.split(/\.(?: |$)/)[0] ?? "")
    .replace(/^(?:AC\d+: )?(?:(?:When|Given) )?|(?: is called)?,? then(?: it)?\b| is called,? it\b/gi, "")
    .replace(/["'`\\%$]/g, "")
    .split(" ");
  return words.filter((_, count) => words.slice(0, count + 1).join(" ").length <= 90).join(" ");
}

/** Whether a test file's text has a test of that name, as a title or as a function. */
export function holdsTest(text: string, name: string): boolean {
  const titles = text.matchAll(/(["'`])((?:\\.|(?!\1).){1,300})\1\s*,|\b(?:def|func|fn|void|fun) (\p{ID_Continue}+)/gu);
  const wanted = snakeCase([name]);
  return [...titles].some(([, , title, declared]) => snakeCase([title ?? declared ?? ""]) === wanted);
}

export const isIndex = (file: string): boolean => /^(?:index|__init__)$/.test(posix.parse(file).name);

/** The existing test file of `source`: the one that most calls its changed `functions`, else the one named after it. */
export function homeTest(
  { files }: SprintSurvey,
  source: string,
  functions: string[],
  names: RegExp,
): string | undefined {
  const own = files.get(source)?.text ?? "";
  // A class is named in every test of it, so it counts only when no function does.
  const changed = functions.filter((name) => declares(own, name));
  const telling = changed.some((name) => /^\p{Ll}/u.test(name))
    ? changed.filter((name) => /^\p{Ll}/u.test(name))
    : changed;
  const stem = isIndex(source) ? posix.basename(posix.dirname(source)) : posix.parse(source).name;
  const folders = new Set(source.split("/"));
  const candidates = [...files.values()]
    .filter(({ path, isTest }) => isTest && names.test(path) && !apart.test(path))
    .map(({ path, text }) => {
      const subject = posix.basename(path).replace(/^test_|(?:[._-](?:test|spec))?\.\w+$/g, "");
      const uses = (text.match(/[\w$]+/g) ?? []).filter((word) => telling.includes(word)).length;
      const isNamesake = subject === stem || telling.some((name) => subject.split(".").includes(name));
      const shared = path.split("/").filter((folder) => folders.has(folder)).length;
      return { path, uses, isNamesake, isSure: isNamesake && uses > 0, shared };
    });
  return candidates
    .filter(({ uses, isNamesake }) => uses > 0 || isNamesake)
    .sort((a, b) => +b.isSure - +a.isSure || b.uses - a.uses || b.shared - a.shared)[0]?.path;
}

/** Undefined for other languages, where the planner says where the tests go. */
export function dialectOf(file: string): Dialect | undefined {
  return languageOf(file)?.dialect;
}

/** Snake case is a valid test name nearly everywhere. */
export function namingOf(testFile: string): Pick<Dialect, "idName" | "naturalName"> {
  return dialectOf(testFile) ?? pythonDialect;
}
