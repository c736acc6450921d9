import fc from "fast-check";
import { expect, test } from "vitest";
import { samplePlan, sampleStep } from "../../../test/kit/sample-formats.js";
import { maxListLength } from "../rules/read-document.js";
import { readPlan } from "./read-plan.js";

const read = (more) => readPlan(JSON.stringify(samplePlan(more), null, 2), "plan.json");
const withStep = (more) => ({ steps: [sampleStep(1, more)] });

test("defaults are filled in, and null means left out", () => {
  const { value } = read(withStep({ file_output: null, depends_on: null, max_retries: 9 }));
  expect(value).toMatchObject({ rollback_strategy: "none", tests_changed: [], context: { files_context: {} } });
  expect(value.steps).toEqual([sampleStep(1, { depends_on: [], on_failure: "retry_with_context", max_retries: 5 })]);
});

test.each([
  ["error", "invalid_value", { steps: [] }],
  ["error", "unknown_value", { status: "done" }],
  ["error", "unsafe_id", { id: "../plan_up" }],
  ["error", "unknown_version", { $schema: "bridge-plan-v2" }],
  ["error", "duplicate_id", { steps: [sampleStep(1), sampleStep(1)] }],
  ["error", "unknown_dependency", withStep({ depends_on: [4] })],
  ["error", "dependency_cycle", withStep({ depends_on: [1] })],
  ["error", "missing_field", withStep({ prompt: undefined })],
  ["error", "wrong_type", withStep({ depends_on: "1" })],
  ["error", "path_outside_project", withStep({ file_output: "src/../../a.js" })],
  ["warning", "invalid_value", { id: "Loans" }],
  ["warning", "missing_field", { $schema: undefined }],
  ["warning", "relative_path", { context: { objective: "x", project: "app" } }],
  ["warning", "invalid_value", withStep({ description: "x".repeat(201) })],
  ["warning", "missing_field", withStep({ validation: { type: "contains_keys" } })],
])("one %s %s is drawn by case %#", (severity, code, more) => {
  const { value, diagnostics } = read(more);
  expect(diagnostics).toMatchObject([{ severity, code, line: expect.any(Number), fix: expect.any(String) }]);
  expect(value === undefined).toBe(severity === "error");
});

test("a misspelt key or value gets its near miss, and a key of one's own is left alone", () => {
  const { diagnostics } = read(withStep({ type: "anaylsis", dependsOn: [], owner: "me" }));
  expect(diagnostics.map(({ fix }) => fix)).toEqual([
    expect.stringMatching(/^did you mean "analysis"\?.*decision$/),
    'did you mean "depends_on"?',
  ]);
});

test("a repeated key is an error, since half of the plan could be lost to it", () => {
  const text = JSON.stringify(samplePlan()).replace('"steps"', '"steps":[],"steps"');
  expect(readPlan(text, "plan.json").diagnostics).toMatchObject([{ severity: "error", code: "duplicate_key" }]);
});

test("a cycle of 20,000 steps is found and told briefly", () => {
  const steps = Array.from({ length: 20_000 }, (_, at) =>
    sampleStep(at + 1, { depends_on: [((at + 1) % 20_000) + 1] }),
  );
  expect(read({ steps }).diagnostics).toMatchObject([{ message: expect.stringMatching(/^step .*itself.{0,100}$/) }]);
});

test("more steps than the limit are refused in one message", () => {
  expect(read({ steps: Array(maxListLength + 1).fill(0) }).diagnostics).toMatchObject([{ code: "too_many" }]);
});

test("a flood of faults is refused in a message, not a crash", () => {
  expect(read({ steps: Array(60_000).fill({}) }).diagnostics).toMatchObject([{ severity: "error", code: "too_many" }]);
});

test("a cycle is reported exactly when the steps have no order", () => {
  const graph = fc.array(fc.subarray([1, 2, 3, 4, 5], { maxLength: 2 }), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(graph, (needs) => {
      const done = new Set();
      for (const _ of needs)
        for (const [at, ids] of needs.entries()) if (ids.every((id) => done.has(id))) done.add(at + 1);
      const steps = needs.map((depends_on, at) => sampleStep(at + 1, { depends_on }));
      expect(read({ steps }).diagnostics.map(({ code }) => code)).toEqual(done.size < 5 ? ["dependency_cycle"] : []);
    }),
    { seed: 13, numRuns: 300 },
  );
});
