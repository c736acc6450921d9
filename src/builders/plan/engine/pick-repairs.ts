import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { fenceText } from "../../../formats/plain-text.js";
import type { Amendment } from "../../../journal/events.js";
import { stepOf, type TaskState, taskOf } from "../../../journal/run-state.js";
import { isDocument } from "../../../languages/file-types.js";
import { findImports, isTestFile, languageOf, resolveImport } from "../../../languages/index.js";
import { isSmall } from "../../../models/model.js";
import { readPrompt } from "../../../models/read-prompt.js";
import type { Failure, Judgement } from "../../../proof/judgement.js";
import { readBytes } from "../../../workspace/read-text.js";
import { sameFailures } from "./choose-approach.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";
import { hasAttemptsLeft } from "./run-step.js";

interface Repair {
  by: "builder" | "planner";
  steps: { id: number; reason: string }[];
}

/** A repair, further steps, a question for the planner, or nothing more to try. */
export type NextMove = Repair | { amendment: Amendment } | { question: string } | undefined;

type Writer = LinkedStep & { file: string };

/** More than a few failures drown a small model, and the next round shows what is left. */
const failuresShown = 4;

/** Who is asked again about these failures, if anyone may be. Repair goes to the code, not to the tests that judge it. */
export async function pickRepairs(
  run: PlanRun,
  steps: ReadonlyMap<number, LinkedStep>,
  judgement: Judgement,
): Promise<NextMove> {
  const { failures, gates } = judgement;
  const task = taskOf(run.journal.run, run.taskId);
  if (task.question !== undefined) return { question: task.question };
  const amendment = run.amendmentFor?.(judgement);
  if (amendment) return { amendment };
  const writers = lastWriters(steps, task);
  const tests = writers.filter(({ file }) => isTestFile(file));
  const code = writers.filter(({ file }) => !isTestFile(file));

  const linters = gates.filter(({ name, passed }) => name === "lint" && !passed);
  const reachedBy = importReader(run.folder);
  function writersOf(failure: Failure): Writer[] {
    if (failure.hook === "commit-msg") return [];
    if (run.sprint && failure.kind !== "code") return named(tests, failure) ?? tests;
    const isLint = failure.test === undefined && linters.some(({ command }) => failure.output.startsWith(command));
    const inEvidence = named(run.sprint && (isLint || failure.hook) ? [...tests, ...code] : code, failure);
    return inEvidence ?? implicated(run.folder, code, failure, reachedBy);
  }

  const blamed = new Map<Writer, Set<string>>();
  for (const failure of failures) {
    for (const writer of writersOf(failure)) {
      blamed.set(writer, (blamed.get(writer) ?? new Set()).add(describe(failure)));
    }
  }
  const retries = [...blamed]
    .filter(([step]) => hasAttemptsLeft(run, step, stepOf(task, step.id)))
    .map(([{ id }, reasons]) => ({ id, reason: [...reasons].slice(0, failuresShown).join("\n\n") }));

  // A plan that a person wrote is followed as it is, unless one of its steps objects.
  const mayAsk = run.plan.planned_from !== undefined && !task.questionsSettled;
  const isFutile = ({ id, reason }: Repair["steps"][number]): boolean =>
    !run.models.stronger && stepOf(task, id).repairs.filter((earlier) => sameFailures(earlier, reason)).length > 1;
  if (mayAsk && retries.every(isFutile) && (await run.mayAskPlanner?.()))
    return { question: [...new Set(failures.map(describe))].slice(0, failuresShown).join("\n\n") };

  const mayRewrite = run.sprint && run.plan.planned_from !== undefined && !task.testsRewritten;
  const rewrites = mayRewrite ? tests.flatMap((writer) => testReview(writer, failures)) : [];
  // Candidates that were written apart and fail alike speak against the test.
  const testIsDoubted =
    rewrites.length > 0 && retries.length > 0 && retries.every(isFutile) && isSmall(await run.models.builder());
  if (retries.length > 0 && !testIsDoubted) return { by: "builder", steps: retries };
  return rewrites.length > 0 ? { by: "planner", steps: rewrites } : undefined;
}

/** For each file, the last step that has written it. */
function lastWriters(steps: ReadonlyMap<number, LinkedStep>, task: TaskState): Writer[] {
  const byFile = new Map<string, Writer>();
  for (const step of steps.values()) {
    const { file } = step;
    if (file !== undefined && stepOf(task, step.id).status === "completed") byFile.set(file, { ...step, file });
  }
  return [...byFile.values()];
}

function named(writers: Writer[], { files }: Failure): Writer[] | undefined {
  const found = writers.filter(({ file }) => files.includes(file));
  return found.length > 0 ? found : undefined;
}

/** The files that the failing test reaches by its imports; else those that it mentions; else all, since one did it. */
function implicated(folder: string, writers: Writer[], failure: Failure, reachedBy: Reach): Writer[] {
  const [testFile] = failure.files;
  const words = new Set(((testFile && readBytes(folder, testFile)) || "").toString().split(/[^\w-]+/));
  const suspects = [
    ({ file }: Writer) => testFile !== undefined && reachedBy(testFile).has(file),
    ({ file }: Writer) => words.has(path.parse(file).name),
    ({ file }: Writer) => !isDocument(file),
  ];
  return suspects.map((suspect) => writers.filter(suspect)).find((found) => found.length > 0) ?? writers;
}

type Reach = (file: string) => ReadonlySet<string>;

/** Follows JavaScript, TypeScript and Python imports through the project's files, reading each once. */
function importReader(folder: string): Reach {
  const present = {
    has: (file: string): boolean =>
      !file.startsWith("..") && existsSync(path.join(folder, file)) && statSync(path.join(folder, file)).isFile(),
  };
  const direct = new Map<string, string[]>();
  function importsOf(file: string): string[] {
    const found =
      direct.get(file) ??
      findImports(file, readBytes(folder, file)?.toString() ?? "")
        // Python's `from package import name` may name a module.
        .flatMap(({ module, names }) => [
          module,
          ...names.flatMap((name) => languageOf(file)?.imports?.submodule?.(module, name) ?? []),
        ])
        .flatMap((module) => resolveImport(file, module, present) ?? []);
    direct.set(file, found);
    return found;
  }
  return (start) => {
    const reached = new Set([start]);
    for (const file of reached) for (const imported of importsOf(file)) reached.add(imported);
    return reached;
  };
}

function describe({ test, output }: Failure): string {
  return `${test === undefined ? "" : `Test: ${test}\n`}${fenceText(output)}`;
}

/** What the code returned is withheld, so that the tests cannot be fitted to it. */
function testReview({ id, file }: Writer, failures: readonly Failure[]): Repair["steps"] {
  const own = failures.filter(({ kind, files }) => files.includes(file) || (kind !== "code" && files.length === 0));
  const tests = own.map((failure) => (failure.kind === "code" ? `- ${failure.test ?? file}` : describe(failure)));
  return own.length > 0 ? [{ id, reason: readPrompt("step/review-tests", { tests: tests.join("\n") }) }] : [];
}
