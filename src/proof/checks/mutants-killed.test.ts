import { expect, test } from "vitest";
import { listWeaknesses } from "../../builders/tools/ending.js";
import { noExperiment } from "../deep/experiment.js";
import type { Survivor } from "../deep/mutants.js";
import { judgeExecution } from "./code-executed.js";
import { judgeMutants } from "./mutants-killed.js";

const survivor: Survivor = { file: "a.js", line: 2, says: "line 2 as `a - b`", isHollow: false, metEveryTest: false };

test("a check that looked at nothing is left out", () => {
  const nothing = { ...noExperiment(), leftOut: "9 of 9 mutants, for lack of time" };
  expect([judgeMutants(nothing), judgeExecution(nothing, { addedTests: [] })]).toEqual([undefined, undefined]);
});

test("a check that passes says how much it saw", () => {
  const seen = { watched: { functions: 2, lines: 9 }, unexecuted: [{ file: "a.js", lines: [4, 5] }], killed: 3 };
  const experiment = { ...noExperiment(), ...seen, survivors: [survivor] };
  expect([judgeExecution(experiment, { addedTests: [] }), judgeMutants(experiment)]).toMatchObject([
    { status: "PASS", evidence: "the tests execute 7 of 9 added lines in 2 functions, and not a.js:4,5" },
    { status: "PASS", evidence: expect.stringMatching(/3 of 4 mutants\n.*every test that was seen to reach it/) },
  ]);
});

test("a builder is asked to mend the concerns, and not what was left out", () => {
  const hollow = { ...survivor, says: "`f` emptied", isHollow: true, metEveryTest: true };
  const leftOut = "46 of 52 mutants, for lack of time";
  const check = judgeMutants({ ...noExperiment(), killed: 4, survivors: [hollow, survivor], leftOut });
  expect(check?.evidence).toContain(leftOut);
  expect(listWeaknesses({ criteria: [], checks: check ? [check] : [] }, [])).toEqual([
    "- a.js: with `f` emptied, every test still passes",
  ]);
});
