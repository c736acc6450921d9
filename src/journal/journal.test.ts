import { readFileSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { findRun } from "./find-run.js";
import { Journal } from "./journal.js";
import { journalFile, readRun, readRuns } from "./read-journal.js";

const blob = "a".repeat(64);
const outline = (id) => ({ id, type: "analysis", description: "", dependsOn: [], file: "a.js", hash: "h" });
const answered = {
  type: "attempt_ended",
  task: "t",
  step: 1,
  model: "m",
  role: "builder",
  reply: blob,
  milliseconds: 1,
  usage: { promptTokens: 1, completionTokens: 1 },
};

function begin(project = new ScratchProject()) {
  const journal = Journal.create(project.root, { kind: "plan", subject: "plan_a", title: "A", file: "plan.json" });
  journal.append({ type: "tasks_listed", tasks: [{ id: "t", title: "T", dependsOn: [], criteria: [] }] });
  journal.append({ type: "task_planned", task: "t", steps: [outline(1)] });
  const step = () => journal.run.tasks.get("t").steps.get(1);
  return { project, journal, step, file: project.path(journalFile(journal.run.runId)) };
}

const text = fc.string({ unit: "grapheme" }).map((words) => `${words}\n\u2028`);
const event = fc.oneof(
  text.map((problem) => ({ ...answered, problem })),
  text.map((reason) => ({ type: "repair_started", task: "t", by: "builder", steps: [{ id: 1, reason }] })),
  fc.constantFrom(
    { ...answered, accepted: { output: blob, over: "" } },
    { type: "step_ended", task: "t", step: 1, status: "completed" },
    { type: "attempts_renewed", task: "t" },
    { type: "writes_reverted", task: "t" },
    { type: "run_ended", verdict: "FAIL" },
  ),
);

test("cut at any byte, a journal reads as its whole lines did when written, and takes more", () => {
  const property = fc.property(fc.array(event, { maxLength: 8 }), fc.nat(), (events, pick) => {
    const { project, journal, file } = begin();
    const snapshot = () => ({ size: statSync(file).size, run: structuredClone(journal.run) });
    const states = [snapshot()];
    for (const next of events) {
      journal.append(next);
      states.push(snapshot());
    }
    journal.close();
    const cut = states[0].size + (pick % (states.at(-1).size - states[0].size + 1));
    writeFileSync(file, readFileSync(file).subarray(0, cut));

    const run = readRun(project.root, journal.run.runId);
    expect(run).toEqual({ ...states.findLast(({ size }) => size <= cut).run, startedAt: run.startedAt });
    const reopened = new Journal(project.root, run);
    reopened.append({ type: "run_resumed" });
    reopened.close();
    expect(readRun(project.root, run.runId)).toEqual(reopened.run);
  });
  fc.assert(property, { seed: 2, numRuns: 60 });
});

test("a request that was never answered uses no attempt", () => {
  const { journal, step } = begin();
  journal.append({ type: "attempt_started", task: "t", step: 1, model: "m", prompt: [] });
  expect(step().attempts).toBe(0);
});

test("a step whose definition changed starts afresh", () => {
  const { journal, step } = begin();
  journal.append({ ...answered, accepted: { output: blob, over: "" } });
  journal.append({ type: "task_planned", task: "t", steps: [outline(1)] });
  expect(step().status).toBe("accepted");
  journal.append({ type: "task_planned", task: "t", steps: [{ ...outline(1), hash: "other" }] });
  expect(step()).toMatchObject({ status: "pending", attempts: 0 });
});

test.each([
  ["damaged in the middle", (lines) => lines.replace('"tasks_listed"', "oops"), 2],
  ["from a newer version", (lines) => lines.replace('"v":1', '"v":99'), 1],
])("a journal %s is named with its line", (_, damage, line) => {
  const { project, file } = begin();
  writeFileSync(file, damage(readFileSync(file, "utf8")));
  expect(readRuns(project.root)).toMatchObject({ runs: [], diagnostics: [{ code: "unreadable_journal", line }] });
});

test("journals and blobs are private and ignored by git", () => {
  const { project, journal, file } = begin(new ScratchProject().commit());
  const files = [journal.blobs.keep("a"), journal.blobs.note("b")].map((id) => `${journal.blobs.folder}/${id}`);
  expect([file, ...files].map((name) => statSync(name).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("with no name, the run to act on is the one that was last worked on", () => {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime("2026-01-01");
  const { project, journal: older } = begin();
  vi.setSystemTime("2026-01-02");
  const newer = begin(project).journal;
  vi.setSystemTime("2026-01-03");
  older.append({ type: "run_resumed" });
  const found = [undefined, "plan_a"].map((handle) => findRun(project.root, handle).runId);
  expect(found).toEqual([older.run.runId, newer.run.runId]);
});
