import { plainLine } from "../../../formats/plain-text.js";
import type { Step } from "../../../formats/plan/plan-schema.js";
import { readAsset } from "../../../workspace/package-file.js";
import { calledIn, mentions } from "./called-in.js";
import { plannedTests } from "./dialect.js";
import { dialectOf, namingOf } from "./dialect-of.js";
import type { MappedFile } from "./map-repository.js";
import { type MendedOutline, type Source, uses } from "./mend-outline.js";
import { nearestTest } from "./nearest-test.js";
import { budgetFiles, type PlanParts, testNamesPrompt } from "./plan-document.js";
import type { Planning } from "./planning.js";

const shortDescription = 600;

/** The new tests, the old tests that must change, then each source file. */
export function assemblePlan(planning: Planning, outline: MendedOutline): PlanParts {
  const { sources, testFile, testsChanged } = outline;
  const used = usedFiles(planning, outline);
  const steps: Step[] = [];
  const add = (file: string, description: string, prompt: string, after: string[]): void => {
    steps.push({
      id: steps.length + 1,
      type: planning.files.has(file) ? "code_modification" : "code_generation",
      description: plainLine(description, 200),
      prompt,
      depends_on: steps
        .filter(({ file_output = "" }) => file_output === testFile || after.includes(file_output))
        .map(({ id }) => id),
      validation: { type: "syntax_check" },
      file_output: file,
      on_failure: "retry_with_context",
      max_retries: 3,
    });
  };

  if (testFile) add(testFile, `Write the tests in ${testFile}`, testPrompt(planning, testFile, sources), []);

  for (const file of new Set(testsChanged.map((changed) => changed.file))) {
    const tests = testsChanged
      .filter((changed) => changed.file === file)
      .map(({ test, reason }) => `- ${test}: ${reason}`);
    add(
      file,
      `Update the old tests in ${file}`,
      readAsset("prompts/planner-step-old-tests.md", { file, tests: tests.join("\n") }),
      [],
    );
  }
  for (const source of sources) {
    // A step is shown what it depends on, and an old file that it does not use may be large.
    const after = sources
      .filter((other) => !planning.files.has(other.path) || uses(source, other))
      .map(({ path }) => path);
    add(source.path, `Write ${source.path}`, codePrompt(planning, source, sources, used), after);
  }

  const dialect = testFile ? dialectOf(testFile) : undefined;
  const pattern = testFile && nearestTest(planning, testFile, dialect?.tests ?? /\.\w+$/);
  const existing = sources.map(({ path }) => path).filter((path) => planning.files.has(path));
  return {
    steps,
    // A skeleton already carries the pattern, and a small model would copy the old tests into the new file.
    filesContext: budgetFiles(planning, [
      ...existing,
      ...used.map(({ path }) => path),
      ...(planning.agentsFile ? [planning.agentsFile] : []),
      ...(pattern && !dialect?.skeleton ? [pattern.path] : []),
    ]),
    testsChanged: testsChanged.map(({ test, reason }) => ({ test, reason })),
  };
}

/** Existing source files that the planner asked to read, or whose functions the sprint calls by name. */
function usedFiles({ files, task }: Planning, { sources, read }: MendedOutline): MappedFile[] {
  const called = calledIn(task);
  for (const name of sources.flatMap(({ names }) => names)) called.delete(name);
  return [...files.values()]
    .filter(({ path, isTest }) => !isTest && !sources.some((source) => source.path === path))
    .filter(({ path, symbols }) => read.includes(path) || symbols.some(({ name }) => called.has(name)))
    .slice(0, 6);
}

function testPrompt(planning: Planning, file: string, sources: Source[]): string {
  const dialect = dialectOf(file);
  const tests = plannedTests(planning.sprint.criteria, namingOf(file));
  const checks = tests.map((test) => test.checks).join("\n");
  const imports = sources.flatMap(({ path, names }) => {
    const tested = (planning.files.get(path)?.symbols ?? [])
      .map(({ name }) => name)
      .filter((name) => checks.includes(`${name}(`));
    return importLine(planning, file, path, [...new Set([...names, ...tested])]);
  });
  const skeleton = dialect?.skeleton?.(planning, file, imports, tests);
  const shape =
    dialect && skeleton
      ? readAsset("prompts/planner-step-skeleton.md", {
          language: dialect.language,
          skeleton: skeleton.text,
          assertion: skeleton.assertion,
        })
      : [testNamesPrompt(tests), ...imports].join("\n");
  const described = sources.map(({ path, signatures, task }) => `- ${[path, ...signatures].join(", ")}: ${task}`);
  // Having read the source's path above, a small model bends a relative import to look like it.
  const relative = imports.filter((line) => line.includes("../")).join(" ");
  return [
    readAsset("prompts/planner-step-tests.md", { file, interface: described.join("\n"), shape }),
    ...(relative ? [readAsset("prompts/planner-step-imports.md", { imports: relative })] : []),
  ].join("\n\n");
}

function codePrompt(planning: Planning, source: Source, sources: Source[], used: MappedFile[]): string {
  const { path, names, signatures, task } = source;
  const exists = planning.files.has(path);
  const earlier = sources.slice(0, sources.indexOf(source));
  const offered = [
    ...used.map((file) => ({ path: file.path, names: file.symbols.map(({ name }) => name) })),
    ...earlier,
  ];
  const wanted = sources.length === 1 ? `${task}\n${planning.task}` : task;
  const imports = offered.flatMap((other) =>
    importLine(
      planning,
      path,
      other.path,
      other.names.filter((name) => !names.includes(name) && mentions(wanted, name)),
    ),
  );
  const details = [
    signatures.length > 0 && `It defines ${signatures.join(", ")}.`,
    exists
      ? "Keep everything else in the file as it is."
      : names.length > 0 && dialectOf(path)?.exportRule?.(planning, path, names),
    imports.length > 0 && `Use these imports, and do not define what they bring:\n${imports.join("\n")}`,
  ];
  const verb = exists ? "Change" : "Create";
  // A planner's summary may leave the rule out, and a small model heeds the task more than the objective above it.
  const { description } = planning.sprint;
  const restated = sources.length === 1 && description.length <= shortDescription && !task.includes(description);
  return readAsset("prompts/planner-step-code.md", {
    verb,
    file: path,
    task: restated ? `${task}\n${description}` : task,
    details: details.filter(Boolean).join("\n"),
  });
}

function importLine(planning: Planning, from: string, source: string, names: string[]): string[] {
  const dialect = dialectOf(from);
  return names.length > 0 && dialect?.importLine && dialect === dialectOf(source)
    ? [dialect.importLine(planning, from, source, names)]
    : [];
}
