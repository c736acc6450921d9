import { posix } from "node:path";
import { isDocument } from "../../../languages/file-types.js";
import { isTestFile } from "../../../languages/index.js";
import { calledIn, mentions } from "../../../languages/symbols.js";
import type { Checked } from "../../../models/ask-until-valid.js";
import { namedNewSources } from "../../repository/describe-repository.js";
import { declares } from "../engine/choose-excerpts.js";
import type { Outline } from "./outline-schema.js";
import { dialectOf, holdsTest, homeTest, isIndex } from "./place-tests.js";
import { existingPath, intendedPath } from "./similar-paths.js";
import type { SprintSurvey } from "./sprint-survey.js";

export interface Source {
  path: string;
  /** Names with their parameters, as the planner wrote them. */
  signatures: string[];
  names: string[];
  task: string;
}

export interface MendedOutline {
  /** A file comes after those whose names it uses, and documents come last. */
  sources: Source[];
  /** Absent when no criterion asks for a test. */
  testFile?: string;
  read: string[];
  testNames: Outline["tests"];
  summary: string;
  testsChanged: { file: string; test: string; reason: string }[];
}

const impossiblePath = /^\/|^\.\.(?:\/|$)|^\.$|\/$|[*<>|"\n]/;

const keywords = /^(?:(?:export|default|async|function|def|class|const|let|func|fn|pub|type|interface)\s+)*/;

/** `fee` in `fee(days)`, and `Loan` in `Loan.renew()`. */
const declaredName = /^[\p{L}_$][\p{L}\p{N}_$]*(?=$|\s?[(<:=]| extends )|^\p{Lu}\w*(?=\.\w+\()/u;

/** Puts right whatever needs no judgement, and leaves the rest as problems for the planner. */
export function mendOutline(planning: SprintSurvey, outline: Outline): Checked<MendedOutline> {
  const sources = inOrderOfUse(followSprint(planning, mendSources(planning, outline)));
  if (sources.length === 0)
    return { problems: ['"files" lists only tests. List the source files that the sprint needs.'] };
  const misnamed = sources.filter(({ path }) => impossiblePath.test(path));
  if (misnamed.length > 0) {
    return {
      problems: misnamed.map(({ path }) => `${JSON.stringify(path)} is not the path of a file in the repository.`),
    };
  }
  const needsTests = planning.sprint.criteria.some(({ method }) => method === "test");
  const testFile = needsTests ? placeTests(planning, sources, outline.test_file) : undefined;
  if (needsTests && testFile === undefined) {
    return {
      problems: ['The tests have no place. List a source code file in "files", or a new test file as "test_file".'],
    };
  }
  const read = outline.read.flatMap((file) => existingPath(planning, tidyPath(file)) ?? []);
  const planned = new Set(sources.flatMap(functionsOf));
  const lacking = [...statedFunctions(planning).keys()].filter((name) => !planned.has(name));
  if (lacking.length > 0) {
    return {
      problems: lacking.map((name) => `The criteria call ${name}, which does not exist and is in no "exports".`),
    };
  }
  const testsChanged = findOldTests(planning, sources, outline);
  return { value: { sources, testFile, read, testsChanged, testNames: outline.tests, summary: outline.summary } };
}

/** What the planner named in a file: for `Loan.renew()`, the class and the method. */
export function functionsOf({ names, signatures }: Source): string[] {
  return [...names, ...signatures.flatMap((signature) => /^[\w$.]+\.([\w$]+)/.exec(signature)?.[1] ?? [])];
}

export function tidyPath(file: string): string {
  return posix.normalize(file.trim().replaceAll("\\", "/"));
}

function mendSources(planning: SprintSurvey, outline: Outline): Source[] {
  const { files } = planning;
  const [named, ...others] = namedNewSources(planning);
  const byPath = new Map<string, Source>();
  for (const file of outline.files) {
    const exported = file.exports.flatMap(
      (signature) => declaredName.exec(signature.trim().replace(keywords, ""))?.[0] ?? [],
    );
    const written = intendedPath(planning, tidyPath(file.path), exported);
    if (isTestFile(written)) continue;
    // Small models invent a home folder. Where the sprint names one new file, that is the one they mean.
    const path = impossiblePath.test(written) && named && others.length === 0 ? named : written;
    const source = byPath.get(path) ?? { path, signatures: [], names: [], task: "" };
    for (const written of file.exports) {
      const signature = written
        .trim()
        .replace(keywords, "")
        .replace(/\s?[{:;]$/, "");
      const name = declaredName.exec(signature)?.[0];
      const isMethod = signature.startsWith(`${name}.`) && !source.signatures.includes(signature);
      if (name === undefined || (source.names.includes(name) && !isMethod)) continue;
      source.names.push(name);
      source.signatures.push(signature);
    }
    if (!source.task.includes(file.task.trim())) source.task = `${source.task} ${file.task.trim()}`.trim();
    byPath.set(path, source);
  }
  // A name that another file already declares is one to call, unless the sprint is about that file too.
  const declared = new Map(
    [...files.values()].flatMap(({ path, symbols, isTest }) =>
      isTest ? [] : symbols.map(({ name }) => [name, path] as const),
    ),
  );
  for (const source of byPath.values()) {
    const own = source.names.map(
      (name) => files.has(source.path) || !declared.has(name) || byPath.has(declared.get(name) ?? ""),
    );
    if (!own.includes(true)) continue;
    source.signatures = source.signatures.filter((_, index) => own[index]);
    source.names = source.names.filter((_, index) => own[index]);
  }
  return [...byPath.values()];
}

export function uses({ task }: Source, other: Source): boolean {
  return task.includes(other.path) || other.names.some((name) => mentions(task, name));
}

function inOrderOfUse(sources: Source[]): Source[] {
  const ordered: Source[] = [];
  const seen = new Set<Source>();
  const visit = (source: Source): void => {
    if (seen.has(source)) return;
    seen.add(source);
    sources.filter((other) => !isDocument(other.path) && uses(source, other)).forEach(visit);
    ordered.push(source);
  };
  sources.forEach(visit);
  return ordered.sort((one, other) => +isDocument(one.path) - +isDocument(other.path));
}

/** Where the project already tests that code, else a new file named after it. A small model always gets a new one. */
function placeTests(planning: SprintSurvey, sources: Source[], proposed: Outline["test_file"]): string | undefined {
  const { files, earlierTests, sprint } = planning;
  if (earlierTests[0] !== undefined) return earlierTests[0];
  const code = sources.filter(({ path }) => dialectOf(path) && !path.endsWith(".d.ts"));
  // An index that only passes a name on says nothing of where it is tested.
  const main = code.findLast(({ path, names }) => names.length > 0 && !isIndex(path)) ?? code.at(-1);
  const source = main?.path;
  const dialect = source && dialectOf(source);
  const wish = proposed ? tidyPath(proposed) : "";
  if (!source || !dialect) return isTestFile(wish) && !(planning.smallBuilder && files.has(wish)) ? wish : undefined;
  if (files.has(source) && !planning.smallBuilder) {
    const wished = existingPath(planning, wish);
    const home =
      wished && isTestFile(wished) && dialect.tests.test(wished)
        ? wished
        : homeTest(planning, source, functionsOf(main), dialect.tests);
    if (home) return home;
  }
  const { name, dir } = posix.parse(source);
  const base = isIndex(source) && dir !== "" ? posix.basename(dir) : name;
  const title =
    sprint.title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 4)
      .join("-") ?? `sprint-${sprint.contract.sprintNumber}`;
  const stem = planning.smallBuilder && files.has(source) && title !== base ? `${base}-${title}` : base;
  // pytest refuses two test files of one name, even in different folders.
  const taken = new Set([...files.keys()].map((file) => posix.basename(file)));
  for (let count = 1; ; count += 1) {
    const file = dialect.testFile(planning, source, count === 1 ? stem : `${stem}-${count}`);
    if (!taken.has(posix.basename(file))) return file;
  }
}

/** A declaration loosens the proof, so it stands only for a real test, in a sprint that changes existing code. */
function findOldTests(planning: SprintSurvey, sources: Source[], outline: Outline): MendedOutline["testsChanged"] {
  if (!sources.some(({ path }) => planning.files.has(path))) return [];
  const found = outline.tests_changed.flatMap((declared) => findOldTest(planning, declared) ?? []);
  const byName = new Map(found.map((old) => [old.test, old]));
  return [...byName.values()].filter(({ file }) => file !== planning.earlierTests[0]);
}

/** The file of a test that is named as in its source or as a runner prints it: with its file, suites or row. */
export function findOldTest(
  { files }: SprintSurvey,
  declared: { test: string; reason: string },
): MendedOutline["testsChanged"][number] | undefined {
  const [test, reason] = [declared.test.trim(), declared.reason.trim()];
  if (!test || !reason) return undefined;
  const parts = test.replace(/(?<=\w)\[.*\]$/s, "").split(/::| [>›] /);
  const tests = [...files.values()].filter(({ isTest }) => isTest);
  const inFile = tests.filter(({ path }) => path === parts[0]);
  const holders = [test, parts.at(-1) ?? test].flatMap((name) =>
    (inFile.length > 0 ? inFile : tests).filter(({ path, text }) => path === test || holdsTest(text, name)),
  );
  const home = holders.find(({ text }) => parts.every((part) => text.includes(part))) ?? holders[0];
  return home && { file: home.path, test, reason };
}

/**
 * The sprint's own words outrank the planner's. Where it spells out a new function that its criteria call, a plan of
 * one file gets that function, in the new file that the sprint names. Else tests of `concat` could prove `concatenate`.
 */
function followSprint(planning: SprintSurvey, sources: Source[]): Source[] {
  const [source, ...others] = sources.filter(({ path }) => !isDocument(path));
  const stated = statedFunctions(planning);
  if (source === undefined || others.length > 0 || stated.size === 0) return sources;

  const [named, ...alsoNamed] = namedNewSources(planning);
  const path = named !== undefined && alsoNamed.length === 0 ? named : source.path;
  const strayed = path !== source.path || [...stated.keys()].some((name) => !source.names.includes(name));
  const planned = source.names
    .map((name, index) => [name, source.signatures[index] ?? name] as const)
    .filter(([name]) => !strayed || mentions(planning.task, name));
  const exported = new Map([...planned, ...stated]);
  const task = strayed ? planning.sprint.description : source.task;
  const followed = { path, names: [...exported.keys()], signatures: [...exported.values()], task };
  return sources.map((other) => (other === source ? followed : other));
}

/** Signatures by name: the functions that the description writes with their parameters, and no file has yet. */
function statedFunctions({ sprint, files }: SprintSurvey): Map<string, string> {
  const known = new Set([...files.values()].flatMap(({ symbols }) => symbols.map(({ name }) => name)));
  const checked = calledIn(sprint.criteria.flatMap(({ text, method }) => (method === "test" ? text : [])).join("\n"));
  const isMethod = (name: string): boolean =>
    [...files.values()].some(({ isTest, text }) => !isTest && declares(text, name));
  const stated = new Map<string, string>();
  for (const [signature, name = ""] of sprint.description.matchAll(/(?<![\w$.])([\w$]+)\([^()\n]{0,200}\)/g)) {
    if (checked.has(name) && !known.has(name) && !stated.has(name) && !builtIn.has(name) && !isMethod(name))
      stated.set(name, signature);
  }
  return stated;
}

/** What a sentence may call in passing. */
const builtIn = new Set(
  "len str int float list set dict tuple abs min max sum sorted round range String Number Date Error".split(" "),
);
