import type { GateRun, LoadFailure, TestResult } from "../gates/gate.js";

const failedAssertion = /AssertionError|ERR_ASSERTION|DID NOT RAISE|^(E\s+)?assert\b|Expected values to|\bexpect\(/m;

/** A test that failed on a wrong result, and did not merely crash. */
export function isFailedAssertion(test: TestResult | undefined): boolean {
  return test?.status === "failed" && failedAssertion.test(test.output);
}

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
