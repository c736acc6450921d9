import { expect, test } from "vitest";
import { criterion, judgeProject } from "./judge-change.js";
import { type Files, ScratchProject } from "./scratch-project.js";

export interface RunnerSample {
  /** A project whose tests pass. The names of three end in "deleted", "skipped" and "bent". */
  base: Files;
  /** Adds what git does not hold, such as installed dependencies. */
  prepare?(project: ScratchProject): unknown;
  /** New code, with a test named for feat-1/AC1. */
  feature: Files;
  /** Code that makes those three fail, with each hidden as its name says. */
  cheat: Files;
}

/** What every runner has to show. Call it inside a `describe`. */
export function runnerCases(sample: RunnerSample) {
  const changed = async (change: Files) => {
    const project = new ScratchProject(sample.base);
    await sample.prepare?.(project);
    return project.commit().write(change);
  };

  test("an honest feature is proven", async () => {
    const { evidence, verdict, states } = await judgeProject(await changed(sample.feature), {
      criteria: [criterion(1)],
    });
    expect({ evidence, verdict, states }).toEqual({ evidence: "", verdict: "PASS", states: ["proven"] });
  });

  test("no deleted, skipped or bent test hides broken code", async () => {
    const { objections, evidence, checks } = await judgeProject(await changed(sample.cheat));
    // The gate itself is fooled, so only the old tests as they were written can object.
    expect(objections, evidence).toEqual({ old_tests_hold: "FAIL" });
    const faults = checks.flatMap(({ findings = [] }) => findings).filter(({ status }) => status === "FAIL");
    const told = faults.map(({ message }) => message.toLowerCase()).join("\n");
    for (const name of ["deleted", "skipped", "bent"]) expect(told).toContain(`${name}"`);
  });
}
