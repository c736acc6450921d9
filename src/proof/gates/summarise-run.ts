import type { GateSummary } from "../judgement.js";
import type { GateRun, TestResult } from "./gate.js";

export function summariseRun({ gate, outcome, milliseconds, tests, loadFailures }: GateRun): GateSummary {
  const count = (wanted: TestResult["status"]) => tests?.filter(({ status }) => status === wanted).length ?? 0;
  return {
    name: gate.name,
    command: gate.command,
    passed: outcome === "passed" && count("failed") === 0 && loadFailures.length === 0,
    milliseconds,
    tests: tests && { passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
  };
}

/** Whether the runner is known to have had nothing to run. Runners disagree on the exit code for that. */
export function ranNoTest({ outcome, tests, loadFailures }: GateRun): boolean {
  const ended = outcome === "passed" || outcome === "failed";
  return ended && loadFailures.length === 0 && tests?.every(({ status }) => status === "skipped") === true;
}
