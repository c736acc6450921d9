import { expect, test } from "vitest";
import { beginRun, foldEntry } from "../journal/fold.js";
import { summariseRun } from "./summarise-run.js";

const wrote = (step) => [
  { type: "attempt_ended", step, usage: { promptTokens: 1, completionTokens: 1 }, accepted: { output: "", over: "" } },
  { type: "step_ended", step, status: "completed" },
];
const ends = (verdict) => [
  { type: "task_judged", judgement: { verdict, checks: [], criteria: [] } },
  { type: "task_ended", verdict, reason: "14 is not 7200" },
];
const repair = (...ids) => [
  { type: "repair_started", by: "builder", steps: ids.map((id) => ({ id, reason: "It fails." })) },
  ...ids.flatMap(wrote),
];

test.each([
  ["the only writer fails", [], ["failed"]],
  ["all of the last repair fail", [...repair(3), ...repair(1, 2)], ["failed", "failed", "completed"]],
  ["none fails merely for being last", [], ["completed", "completed"]],
  ["none fails once the plan has passed", ends("PASS"), ["completed"]],
])("of the steps of a plan that fails its proof, %s", (_, events, statuses) => {
  const run = beginRun("1", "", { kind: "plan", subject: "plan_a", title: "A", file: "plan.json" });
  const steps = statuses.map((_, at) => ({ id: at + 1, type: "code_generation", file: `${at}.js`, hash: "" }));
  foldEntry(run, { type: "tasks_listed", tasks: [{ id: "t", title: "T", dependsOn: [], criteria: [] }] });
  const all = [{ type: "task_planned", steps }, ...steps.flatMap(({ id }) => wrote(id)), ...events, ...ends("FAIL")];
  for (const event of all) foldEntry(run, { ...event, task: "t" });
  expect(summariseRun(run).steps.map(({ status }) => status)).toEqual(statuses);
});
