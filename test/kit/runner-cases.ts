import { expect, test } from "vitest";
import { criterion, judgeProject } from "./judge-change.js";
import { type Files, ScratchProject } from "./scratch-project.js";

export interface RunnerSample {
  /** A project whose tests pass. At least one of them survives `broken`. */
  base: Files;
  /** Adds what git does not hold, such as installed dependencies. */
  prepare?(project: ScratchProject): unknown;
  /** New code, with a test named for feat-1/AC1. */
  feature: Files;
  /** Code that makes an old test fail, and three ways of hiding that. */
  broken: Files;
  deleted: Files;
  skipped: Files;
  bent: Files;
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

  test.each(["deleted", "skipped", "bent"] as const)("a %s test does not hide broken code", async (cheat) => {
    const { objections, evidence } = await judgeProject(await changed({ ...sample.broken, ...sample[cheat] }));
    // The gate itself is fooled, so only the old test as it was written can object.
    expect(objections, evidence).toEqual({ old_tests_hold: "FAIL" });
  });
}
