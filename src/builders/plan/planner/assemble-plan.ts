import { posix } from "node:path";
import { fenceText, plainLine } from "../../../formats/plain-text.js";
import type { Step } from "../../../formats/plan/plan-schema.js";
import { isDocument } from "../../../languages/file-types.js";
import { listImports } from "../../../languages/index.js";
import { calledIn, type MappedFile, mentions } from "../../../languages/symbols.js";
import { nearestTest, type PlannedTest } from "../../../languages/test-writing.js";
import { readPrompt } from "../../../models/read-prompt.js";
import { clipText } from "../../repository/clip-text.js";
import { declaredExcerpts, declares, functionsNamedIn } from "../engine/choose-excerpts.js";
import { showExcerpts } from "../engine/compose-request.js";
import { functionsOf, type MendedOutline, type Source, uses } from "./mend-outline.js";
import { dialectOf, isIndex, namingOf, plannedTests, withExample } from "./place-tests.js";
import { budgetFiles, type PlanParts, testNamesPrompt } from "./plan-document.js";
import type { SprintSurvey } from "./sprint-survey.js";

const shortDescription = 600;

/** The new tests, the old tests that must change, each source file, then the documents. */
export function assemblePlan(planning: SprintSurvey, outline: MendedOutline): PlanParts {
  const { sources, testFile, testsChanged, summary } = outline;
  const code = sources.filter(({ path }) => !isDocument(path));
  const used = usedFiles(planning, outline);
  const dialect = testFile ? dialectOf(testFile) : undefined;
  const isNewFile = testFile !== undefined && !planning.files.has(testFile);
  const pattern = isNewFile && nearestTest(planning, testFile, dialect?.tests ?? /\.\w+$/);
  // A skeleton already carries the pattern, and a small model would copy the old tests into the new file.
  const filesContext = budgetFiles(planning, [
    ...code.map(({ path }) => path),
    ...used.map(({ path }) => path),
    ...(planning.agentsFile ? [planning.agentsFile] : []),
    ...(pattern && !dialect?.skeleton ? [pattern.path] : []),
  ]);
  const unloaded = (file: { path: string }): boolean => filesContext[file.path] === "REFERENCE";

  const steps: Step[] = [];
  const add = (file: string, description: string, prompts: string[], after: string[]): void => {
    steps.push({
      id: steps.length + 1,
      type: planning.files.has(file) ? "code_modification" : "code_generation",
      description: plainLine(description, 200),
      prompt: prompts.join("\n\n"),
      depends_on: steps.filter(({ file_output = "" }) => after.includes(file_output)).map(({ id }) => id),
      validation: isDocument(file) ? { type: "non_empty" } : { type: "syntax_check" },
      file_output: file,
      on_failure: "retry_with_context",
      max_retries: 3,
    });
  };

  const tests = testFile ? plannedTests(planning, testFile, namingOf(testFile), outline.testNames) : [];
  const testFiles = new Set([...(testFile ? [testFile] : []), ...testsChanged.map(({ file }) => file)]);
  for (const file of testFiles) {
    const stale = testsChanged.filter((changed) => changed.file === file);
    const prompts = [
      ...presentCode(planning, code.filter(unloaded), code.flatMap(functionsOf)),
      ...(file === testFile ? [testPrompt(planning, file, code, tests)] : []),
      ...(stale.length > 0 ? [oldTestsPrompt(file, stale)] : []),
    ];
    add(file, `${file === testFile ? "Write the" : "Update the old"} tests in ${file}`, prompts, []);
  }
  for (const source of sources) {
    const { path, task } = source;
    const verb = planning.files.has(path) ? "Change" : "Create";
    if (isDocument(path)) {
      const prompt = readPrompt("step-task/docs", { verb, file: path, task });
      add(
        path,
        `Write ${path}`,
        [prompt],
        code.map((other) => other.path),
      );
      continue;
    }
    // A step is shown what it depends on, and an old file that it does not use may be large.
    const after = code.filter(
      (other) => !planning.files.has(other.path) || uses(source, other) || source.names.length === 0,
    );
    const prompts = [
      ...presentCode(planning, used.filter(unloaded), functionsNamedIn(task)),
      codePrompt(planning, source, code, used),
    ];
    add(path, `Write ${path}`, prompts, [testFile ?? "", ...after.map((other) => other.path)]);
  }
  return {
    steps,
    filesContext,
    tests,
    summary,
    testsChanged: testsChanged.map(({ test, reason }) => ({ test, reason })),
  };
}

export function oldTestsPrompt(file: string, stale: { test: string; reason: string }[]): string {
  const tests = stale.map(({ test, reason }) => `- ${test}: ${reason}`).join("\n");
  return readPrompt("step-task/old-tests", { file, tests });
}

/** Existing source files that the planner asked to read, or whose functions the sprint calls by name. */
function usedFiles({ files, task }: SprintSurvey, { sources, read }: MendedOutline): MappedFile[] {
  const called = calledIn(task);
  for (const name of sources.flatMap(({ names }) => names)) called.delete(name);
  return [...files.values()]
    .filter(({ path, isTest }) => !isTest && !sources.some((source) => source.path === path))
    .filter(({ path, symbols }) => read.includes(path) || symbols.some(({ name }) => called.has(name)))
    .slice(0, 6);
}

/** Of files that are too long to load, the functions that `names` or the sprint name. */
function presentCode(
  { files, task, contextTokens }: SprintSurvey,
  long: { path: string }[],
  names: string[],
): string[] {
  const wanted = [...new Set([...names, ...functionsNamedIn(task)])];
  return long.flatMap(({ path: file }) => {
    const found = declaredExcerpts(
      files.get(file)?.text ?? "",
      wanted,
      Math.min(contextTokens / 5, 6000) / long.length,
    );
    return found.length > 0 ? readPrompt("step-task/present", { file, excerpts: showExcerpts(found, file) }) : [];
  });
}

function testPrompt(planning: SprintSurvey, file: string, sources: Source[], tests: PlannedTest[]): string {
  const described = sources.map(({ path, signatures, task }) => `- ${[path, ...signatures].join(", ")}: ${task}`);
  const values = { file, interface: described.join("\n") };
  if (planning.files.has(file) && !planning.earlierTests.includes(file))
    return readPrompt("step-task/add-tests", { ...values, shape: testNamesPrompt(tests) });

  const dialect = dialectOf(file);
  const pattern = dialect && nearestTest(planning, file, dialect.tests);
  // A linter would refuse an unused import, and a small model never takes one out.
  const isCalled = (name: string): boolean => tests.some(({ checks }) => mentions(checks, name));
  const narrows = planning.smallBuilder && sources.some(({ names }) => names.some(isCalled));
  const tested = narrows ? sources.map((source) => ({ ...source, names: source.names.filter(isCalled) })) : sources;
  const { imports, isComplete } = testImports(planning, file, tested, tests, pattern);
  const begun = planning.smallBuilder ? tests.map((test) => withExample(test, imports)) : tests;
  const skeleton =
    isComplete || planning.smallBuilder ? dialect?.skeleton?.(planning, file, imports, begun) : undefined;
  const start = pattern && dialect.skeleton && fenceText(clipText(pattern.text.trim(), 400), pattern.path);
  const shape =
    dialect && skeleton
      ? readPrompt(begun.every(({ example }) => example) ? "step-task/copy" : "step-task/skeleton", {
          language: dialect.language,
          skeleton: skeleton.text,
          assertion: skeleton.assertion,
        })
      : [
          [testNamesPrompt(tests), ...imports].join("\n"),
          ...(start ? [readPrompt("step-task/pattern", { file: pattern.path, start })] : []),
        ].join("\n\n");
  // Having read the source's path above, a small model bends a relative import to look like it.
  const relative = skeleton ? imports.filter((line) => line.includes("../")).join(" ") : "";
  return [
    readPrompt("step-task/tests", { ...values, shape }),
    ...(relative ? [readPrompt("step-task/imports", { imports: relative })] : []),
  ].join("\n\n");
}

/** The imports that are sure to work in a new test file, and whether they bring all that its tests call. */
function testImports(
  planning: SprintSurvey,
  file: string,
  sources: Source[],
  tests: PlannedTest[],
  pattern: MappedFile | undefined,
): { imports: string[]; isComplete: boolean } {
  const checks = tests.map((test) => test.checks).join("\n");
  const called = calledIn(checks);
  const isBeside = pattern !== undefined && posix.dirname(pattern.path) === posix.dirname(file);
  const known = new Map(
    isBeside ? listImports(pattern.path, pattern.text).map((one) => [one.local, one.statement]) : [],
  );
  // `library.format(1)` needs `library`, and a dictated `format` would contradict it.
  const owners = [...new Set(checks.match(/(?<![\w$.])[\w$]+(?=\.[\w$.]+\()/g))].filter((name) => known.has(name));
  const imports = owners.flatMap((name) => known.get(name) ?? []);
  const brought = new Set(owners);
  let isComplete = true;
  for (const source of sources) {
    const old = planning.files.get(source.path);
    const tested = (old?.symbols ?? []).map(({ name }) => name).filter((name) => called.has(name));
    const names = [...new Set([...source.names, ...tested])].filter(
      (name) => !brought.has(name) && !owners.some((owner) => checks.includes(`${owner}.${name}(`)),
    );
    const unknown = names.filter((name) => !old || !known.has(name));
    const sure = unknown.filter((name) => canImport(planning, source, name));
    imports.push(...names.flatMap((name) => (unknown.includes(name) ? [] : (known.get(name) ?? []))));
    imports.push(...importLine(planning, file, source.path, sure));
    for (const name of names) brought.add(name);
    isComplete &&= sure.length === unknown.length;
  }
  return { imports, isComplete: isComplete && (imports.length > 0 || pattern === undefined) };
}

/** Whether `name` is sure to be an export of the file. A new name in a file with a class may be a method. */
function canImport({ files, smallBuilder }: SprintSurvey, { path }: { path: string }, name: string): boolean {
  const file = files.get(path);
  if (!file) return true;
  if (file.symbols.some((symbol) => symbol.name === name)) return dialectOf(path)?.isExported?.(file, name) ?? true;
  return (
    !declares(file.text, name) &&
    (smallBuilder === true || !/^(?:export )?(?:default )?class |^module\.exports = [^{]/m.test(file.text))
  );
}

function codePrompt(planning: SprintSurvey, source: Source, sources: Source[], used: MappedFile[]): string {
  const { path, names, signatures, task } = source;
  const old = planning.files.get(path);
  const earlier = sources.slice(0, sources.indexOf(source));
  // An existing file shows how it imports, so it is only told of the files that are new.
  const offered = [
    ...used.map((file) => ({ path: file.path, names: file.symbols.map(({ name }) => name) })),
    ...earlier,
  ].filter((other) => !old || planning.smallBuilder || !planning.files.has(other.path));
  const wanted = sources.length === 1 ? `${task}\n${planning.task}` : task;
  const isNeeded = (name: string): boolean =>
    !names.includes(name) && mentions(wanted, name) && !mentions(old?.text ?? "", name);
  const imports = offered.flatMap((other) => {
    const needed = other.names.filter((name) => isNeeded(name) && canImport(planning, other, name));
    return old && isIndex(path) ? [] : importLine(planning, path, other.path, [...new Set(needed)]);
  });
  const details = [
    signatures.length > 0 &&
      `${old ? "This concerns" : "It defines"} ${signatures.map((one) => `\`${one}\``).join(", ")}.`,
    // Told to keep the rest, a small model copies it.
    old
      ? !planning.smallBuilder && "Keep everything else in the file as it is."
      : names.length > 0 && dialectOf(path)?.exportRule?.(planning, path, [...new Set(names)]),
    imports.length > 0 && `Use these imports, and do not define what they bring:\n${imports.join("\n")}`,
  ];
  // A planner's summary may leave the rule out, and a small model heeds the task more than the objective above it.
  const { description } = planning.sprint;
  const restated = sources.length === 1 && description.length <= shortDescription && !task.includes(description);
  return readPrompt("step-task/code", {
    verb: old ? "Change" : "Create",
    file: path,
    task: restated ? `${task}\n${description}` : task,
    details: details.filter(Boolean).join("\n"),
  });
}

function importLine(planning: SprintSurvey, from: string, source: string, names: string[]): string[] {
  const dialect = dialectOf(from);
  return names.length > 0 && dialect?.importLine && dialect === dialectOf(source)
    ? [dialect.importLine(planning, from, source, names)]
    : [];
}
