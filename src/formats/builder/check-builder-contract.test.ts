import { expect, test } from "vitest";
import { sampleBuilder } from "../../../test/kit/sample-formats.js";
import { checkBuilderContract } from "./check-builder-contract.js";
import { claimsOf } from "./claims-of.js";

const stage = (stage_id, more) => ({ stage_id, work_done: "Charged the fee", evidence: ["fees.js"], ...more });

test.each([
  [{}, [], []],
  [{ task_id: "other" }, [], ["builder_task_id_matches"]],
  [{ risks: undefined, next_steps: "none" }, [], ["builder_has_risks", "builder_next_steps_is_array"]],
  [{ status: "done", summary: "" }, [], ["builder_status_allowed"]],
  [{ status: "BLOCKED", summary: "" }, [], ["builder_reported_not_pass"]],
  [{ summary: "  short    ", tests_run: [" "] }, [], ["builder_summary_meaningful", "builder_tests_run_has_evidence"]],
  [{ cost: { actual_usd: { toString: 1, valueOf: 1 } } }, [], ["builder_v2_cost_values_are_numeric"]],
  [{ files_modified: ["gone.js"] }, [], ["files_modified_exist"]],
  [{ stage_summaries: [stage("other")] }, [], []],
  [{ stage_summaries: [stage("07-code", { evidence: [] })] }, ["07-code"], ["stage_summary_07-code_evidence"]],
  [
    { stage_summaries: [stage("x")] },
    ["07-code"],
    ["stage_summary_07-code_exists", "stage_summaries_only_known_stages"],
  ],
])("%j with stages %j fails %j", (more, stages, expected) => {
  const document = JSON.parse(JSON.stringify(sampleBuilder(more)));
  const checks = checkBuilderContract(document, { taskId: "fees", stages, fileExists: (file) => file === "fees.js" });
  expect(checks.filter(({ status }) => status === "FAIL").map(({ name }) => name)).toEqual(expected);
});

test("claims are read from text and from objects, and junk is left out", () => {
  const tests_run = ["make test", { result: "ok", command: "pytest" }, 3];
  expect(claimsOf({ tests_run, files_modified: "a.js", tests_changed: [{ test: "a" }, null] })).toEqual({
    filesModified: [],
    filesDeleted: [],
    criteriaTests: [],
    testsRun: ["make test", "pytest"],
    testsChanged: [{ test: "a", reason: "" }],
  });
});
