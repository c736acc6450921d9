import { expect, test } from "vitest";
import { testsOf } from "../gates/gate.js";
import { runUntilHung } from "./run-until-hung.js";

const gate = { name: "test", command: "check", script: "check" };
const runOf = (outcome, tests) => ({
  gate,
  outcome,
  tests,
  output: "",
  implicated: [],
  milliseconds: 1,
  loadFailures: [],
});
const named = (name) => ({ suite: [], name, fullName: name, file: "a_test.go", status: "passed", output: "" });

/** A runner that stops at the test "hangs". `cutOff` is what it says of those that it never ended. */
async function tryTests(names, cutOff) {
  const all = names.map(named);
  let starts = 0;
  const run = async ({ tests = all }) => {
    starts++;
    const at = tests.findIndex(({ name }) => name === "hangs");
    if (at < 0) return [runOf("passed", tests)];
    return [runOf("timed_out", [...tests.slice(0, at), ...tests.slice(at).flatMap(cutOff)])];
  };
  const results = testsOf(await runUntilHung({ run }, all, [runOf("passed", all)]));
  const having = (wanted) => results.flatMap(({ name, status }) => (status === wanted ? name : []));
  return {
    starts,
    failed: having("failed"),
    passed: having("passed"),
    hung: results.filter(({ hung }) => hung).length,
  };
}

test("the tests behind one that hangs do not get a start each", async () => {
  const rest = Array.from({ length: 200 }, (_, at) => `t${at}`);
  const { starts, ...results } = await tryTests(["hangs", ...rest], () => []);
  expect(results).toEqual({ failed: ["hangs"], passed: rest, hung: 1 });
  expect(starts).toBeLessThan(10);
});

test("a test that was only cut off by a neighbour's hang has not failed", async () => {
  const results = await tryTests(["hangs", "waits its turn"], (one) => ({ ...one, status: "failed" }));
  expect(results).toMatchObject({ failed: ["hangs"], passed: ["waits its turn"], hung: 1 });
});
