// Runs of a spec that are written straight into a journal, with real commits.
import { Journal } from "../../src/journal/journal.js";
import { branch, specFile, specId } from "./documents.js";
import type { Files, ScratchProject } from "./scratch-project.js";

/** A judgement in which the one criterion of sprint `n` is proven, or else has `failed`. */
export function judgementOf(
  n: number,
  { text = `It does ${n}.`, test = `test ${n}`, failed = false, checks = [] } = {},
) {
  const state = failed ? "failed" : "proven";
  const trials = [{ test, before: "fails", after: failed ? "failed" : "passed" }];
  return {
    verdict: failed ? "FAIL" : checks.length > 0 ? "DONE_WITH_CONCERNS" : "PASS",
    checks: [{ name: "files_match_diff", status: "PASS", evidence: "they match" }, ...checks],
    criteria: [{ id: `feat-${n}/AC1`, text, state, tests: [test], trials, evidence: state }],
    gates: [{ name: "test", command: "npm test", passed: !failed, milliseconds: 900 }],
  };
}

/** Commits on the spec's branch, as sprint `n` or else as a person, and goes back to main. */
export function commitOnBranch(project: ScratchProject, subject: string, files: Files, n?: number): string {
  project.git("switch", "--quiet", ...(project.git("branch", "--list", branch) ? [] : ["--create"]), branch);
  const trailers = `\n\nSpecproof-Spec: ${specId}\nSpecproof-Sprint: s${n}\nSpecproof-Inputs: same\nSpecproof-Verdict: PASS`;
  project.write(files).git("add", ...Object.keys(files));
  project.git("commit", "--quiet", "--message", subject + (n ? trailers : ""));
  project.git("switch", "--quiet", "main");
  return project.git("rev-parse", branch);
}

interface SprintEnd {
  /** Absent for a sprint that this run found landed. */
  judgement?: ReturnType<typeof judgementOf>;
  commit?: string;
  reason?: string;
  usd?: number;
}

let runs = 0;

/** An ended run whose sprints each depend on the one before. */
export function recordRun(project: ScratchProject, sprints: SprintEnd[]): string {
  const runId = `2026-01-02-${String(++runs).padStart(9, "0")}-${specId}`;
  const start = { runId, kind: "spec", subject: specId, title: "Durations", file: specFile, branch } as const;
  const journal = Journal.create(project.root, start);
  const tasks = sprints.map(({ judgement }, at) => ({
    id: `s${at + 1}`,
    title: `Sprint ${at + 1}`,
    dependsOn: at > 0 ? [`s${at}`] : [],
    criteria: (judgement ?? judgementOf(at + 1)).criteria.map(({ id, text }) => ({ id, text })),
  }));
  journal.append({ type: "tasks_listed", tasks });
  for (const [at, { judgement, commit, reason, usd }] of sprints.entries()) {
    const task = `s${at + 1}`;
    if (judgement) {
      const [reply, usage] = [journal.blobs.note("done"), { promptTokens: 100, completionTokens: 20 }];
      journal.append({ type: "task_started", task, inputHash: "same", carried: false });
      journal.append({
        type: "attempt_ended",
        task,
        step: 0,
        model: "m",
        role: "planner",
        reply,
        usage,
        usd,
        milliseconds: 5,
      });
      journal.append({ type: "task_judged", task, judgement });
    }
    const verdict = judgement?.verdict ?? "PASS";
    journal.append({ type: "task_ended", task, verdict, commit, reason, modified: [], deleted: [] });
  }
  journal.append({ type: "run_ended", verdict: sprints.every(({ commit }) => commit) ? "PASS" : "FAIL" });
  journal.close();
  return runId;
}
