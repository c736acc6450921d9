import type { GateRun, LoadFailure, TestResult } from "../gates/gate.js";

export function testRunOf(runs: readonly GateRun[]): GateRun | undefined {
  return runs.find(({ gate }) => gate.name === "test");
}

export function testsOf(runs: readonly GateRun[]): TestResult[] {
  return testRunOf(runs)?.tests ?? [];
}

export function loadFailuresOf(runs: readonly GateRun[]): LoadFailure[] {
  return testRunOf(runs)?.loadFailures ?? [];
}

/** The files to run for these tests, or undefined (all of them) when the runner does not say where one is. */
export function filesOf(tests: readonly TestResult[]): string[] | undefined {
  const files = tests.flatMap(({ file }) => file ?? []);
  return files.length === tests.length ? [...new Set(files)] : undefined;
}

export function describeTest({ fullName, file, line }: TestResult): string {
  return `"${fullName}"${file ? ` (${file}${line ? `:${line}` : ""})` : ""}`;
}
