import path from "node:path";
import { fenceText } from "../formats/fence-text.js";
import { stepOf, taskOf } from "../journal/run-state.js";
import { isTestFile } from "../proof/is-test-file.js";
import type { Failure } from "../proof/judgement.js";
import { readAsset } from "../workspace/package-file.js";
import { readBytes } from "../workspace/read-text.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";
import { hasAttemptsLeft } from "./run-step.js";

export interface Repair {
  by: "builder" | "planner";
  steps: { id: number; reason: string }[];
}

type Writer = LinkedStep & { file: string };

/** More than a few failures drown a small model, and the next round shows what is left. */
const failuresShown = 4;

/** Who is asked again about these failures, if anyone may be. Repair goes to the code, not to the tests that judge it. */
export function pickRepairs(
  run: PlanRun,
  steps: ReadonlyMap<number, LinkedStep>,
  failures: readonly Failure[],
): Repair | undefined {
  const task = taskOf(run.journal.run, run.taskId);
  const lastWriters = new Map<string, Writer>();
  for (const step of steps.values()) {
    const { file } = step;
    if (file !== undefined && stepOf(task, step.id).status === "completed") lastWriters.set(file, { ...step, file });
  }
  const tests = [...lastWriters.values()].filter(({ file }) => isTestFile(file));
  const code = [...lastWriters.values()].filter(({ file }) => !isTestFile(file));

  const blamed = new Map<Writer, Set<string>>();
  for (const failure of failures) {
    const writers =
      run.sprint && failure.kind !== "code" ? (named(tests, failure) ?? tests) : implicated(run, code, failure);
    for (const writer of writers) blamed.set(writer, (blamed.get(writer) ?? new Set()).add(describe(failure)));
  }
  const retries = [...blamed]
    .filter(([step]) => hasAttemptsLeft(run, step, stepOf(task, step.id)))
    .map(([{ id }, reasons]) => ({ id, reason: [...reasons].slice(0, failuresShown).join("\n\n") }));
  if (retries.length > 0) return { by: "builder", steps: retries };

  const mayRewrite = run.sprint && run.plan.planned_from !== undefined && !task.testsRewritten;
  const rewrites = mayRewrite ? tests.flatMap((writer) => testReview(writer, failures)) : [];
  return rewrites.length > 0 ? { by: "planner", steps: rewrites } : undefined;
}

function named(writers: Writer[], { files }: Failure): Writer[] | undefined {
  const found = writers.filter(({ file }) => files.includes(file));
  return found.length > 0 ? found : undefined;
}

/** The files that the failure names; else those that its test mentions; else all, since one of them did it. */
function implicated({ folder }: PlanRun, code: Writer[], failure: Failure): Writer[] {
  const [testFile] = failure.files;
  const words = new Set(((testFile && readBytes(folder, testFile)) || "").toString().split(/[^\w-]+/));
  const mentioned = code.filter(({ file }) => words.has(path.parse(file).name));
  return named(code, failure) ?? (mentioned.length > 0 ? mentioned : code);
}

function describe({ test, output }: Failure): string {
  return `${test === undefined ? "" : `Test: ${test}\n`}${fenceText(output)}`;
}

/** What the code returned is withheld, so that the tests cannot be fitted to it. */
function testReview({ id, file }: Writer, failures: readonly Failure[]): Repair["steps"] {
  const own = failures.filter(({ kind, files }) => files.includes(file) || (kind !== "code" && files.length === 0));
  const tests = own.map((failure) => (failure.kind === "code" ? `- ${failure.test ?? file}` : describe(failure)));
  return own.length > 0 ? [{ id, reason: readAsset("prompts/review-tests.md", { tests: tests.join("\n") }) }] : [];
}
