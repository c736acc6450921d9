import type { Feature } from "../../formats/spec/spec-schema.js";
import type { CriterionResult, OldCodeResult, TestTrial } from "../../formats/verdict.js";
import type { RunView, TaskView } from "../view-run.js";
import { type Cell, markOf, type Row, type Section } from "./report-document.js";

const beforeWords: Record<OldCodeResult, string> = {
  fails: "fails",
  passes: "passes too",
  asserts_nothing: "asserts nothing",
  does_not_run: "does not run",
  does_not_compile: "does not compile",
  in_source: "cannot be run",
  passes_on_upgrades: "passes with the upgrades",
};
const afterWords = { passed: "passes", failed: "fails", skipped: "skipped" };

/** One row for each test of each criterion. */
export function tabulateProof({ kind, tasks }: RunView, features: readonly Feature[]): Section {
  const byId = new Map(features.map((feature) => [feature.featureId, feature]));
  const items = tasks.flatMap((task) =>
    task.criteria.flatMap((criterion) => {
      const feature = byId.get(criterion.id.split("/")[0] ?? "");
      return rowsOf(requirementOf(task, criterion, feature), task, criterion);
    }),
  );
  const lead =
    kind === "plan"
      ? "A plan has no criteria, so it is judged by its gates alone."
      : "A criterion is proven when its tests pass on the new code (after) and one of them fails on the old code (before).";
  return { kind: "table", title: "Proof", lead, head: ["Requirement", "Criterion", "Test", "Before", "After"], items };
}

function requirementOf(task: TaskView, { id, text }: CriterionResult, feature: Feature | undefined): Cell {
  if (/^NFR\d+$/.test(id)) return { text: "Non-functional" };
  const pattern = /\bFR-\d+\b/g;
  const ids = text.match(pattern) ?? `${feature?.title} ${feature?.description}`.match(pattern) ?? [];
  return { text: feature?.title || task.title, note: [...new Set(ids)].join(", ") };
}

function rowsOf(requirement: Cell, task: TaskView, criterion: CriterionResult): Row[] {
  const { id, text, state, tests, trials, evidence } = criterion;
  const judged = task.checks.length > 0;
  const about: Cell = { mark: markOf(judged ? state : "not judged"), text: id, note: text };
  const unrecorded = { note: "not recorded" };
  const results = trials?.map(trialCells) ?? tests.map((test) => [{ text: test }, unrecorded, unrecorded]);
  const why = !judged && task.commit ? "it landed in an earlier run" : evidence;
  const rows = results.length > 0 ? results : [[{ note: judged || task.commit ? why : "" }, {}, {}]];
  return rows.map((cells, index) => ({
    cells: [...(index === 0 ? [requirement, about] : [{}, { note: id }]), ...cells],
    urgent: state !== "proven",
  }));
}

function trialCells({ test, before, after }: TestTrial): Cell[] {
  const proves = before === "fails" || before === "does_not_compile";
  return [
    { text: test },
    before ? { mark: { text: beforeWords[before], tone: proves ? "quiet" : "warn" } } : { note: "not tried" },
    { mark: { ...markOf(after), text: afterWords[after] } },
  ];
}
