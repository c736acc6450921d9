import path from "node:path";
import * as z from "zod";
import { apply, describeApplied } from "../../actions/apply.js";
import { findRunnable } from "../../actions/find-runnable.js";
import { type RunOutcome, run } from "../../actions/run.js";
import { plainLine } from "../../formats/plain-text.js";
import { isDone } from "../../formats/verdict.js";
import type { TaskSummary } from "../../report/summarise-run.js";
import { readTextIfPresent } from "../../workspace/read-text.js";
import { defineMcpTool } from "../define-tool.js";
import type { Work } from "../jobs.js";
import { firstFew, lines, tellDiagnostics } from "../reply.js";
import { tellJudgement } from "../tell-judgement.js";

export const runTool = defineMcpTool({
  name: "run",
  description:
    "Have the user's model build a PlanSpec (proven commits on a branch) or a bridge plan (files in place), and get the verdict. Calling again resumes or joins it. A long run goes on in the background: see status.",
  input: {
    target: z.string().describe("A spec's id or file, or a plan's file"),
    hint: z.string().optional().describe("Advice for the model, after a failure"),
    again: z.boolean().optional().describe("Start over"),
    stop: z.boolean().optional().describe("Stop the background run, resumably"),
  },
  async perform({ target, hint, again = false, stop }, { flags, jobs, signal }) {
    // By file, so that a spec's id and its path mean one job.
    const runnable = await findRunnable(target, flags);
    const key = path.resolve(runnable.root, "plan" in runnable ? runnable.file : runnable.specFile.file);
    if (stop) return jobs.stop(key, signal);
    const perform: Work["perform"] = async (watch) => {
      const onDownload = ({ name }: { name: string }): void => watch.onProgress(`downloading ${name}`);
      const result = await run({ ...flags, ...watch, onDownload, target, hint, again });
      const asRun = readTextIfPresent(runnable.root, key);
      return () => ({ text: readTextIfPresent(runnable.root, key) === asRun ? tellRun(result) : staleNotice });
    };
    const steering = hint || again ? { hint, again } : undefined;
    return jobs.attend({ key, title: plainLine(`run ${target}`, 160), steering, perform }, signal);
  },
});

const staleNotice =
  "STALE: its file has changed since this run ended, so it has no verdict for it.\nNext: call run again";

export function tellRun(result: RunOutcome): string {
  const { runId, verdict, stopped, tasks, steps = [], diagnostics, next } = result;
  if (runId === null) {
    return lines("BLOCKED: nothing was run", tellDiagnostics(diagnostics), "Next: ask the user, then call answer");
  }
  const worstFirst = ["FAIL", "DONE_WITH_CONCERNS", "BLOCKED", "PASS"].flatMap((wanted) =>
    tasks.filter((task) => task.verdict === wanted),
  );
  const failedSteps = steps.filter(({ status, reason }) => status !== "completed" && reason);
  return lines(
    `${stopped ? "STOPPED" : verdict}${refusedByStrict(result)}: ${headline(result)}`,
    !stopped && firstFew(worstFirst, 5, tellTask),
    firstFew(failedSteps, 3, ({ id, status, reason }) => plainLine(`step ${id} ${status}: ${reason}`, 240)),
    tellDiagnostics(diagnostics, 4),
    next && `Next: ${next}${stopped || isDone(verdict) ? "" : " (with a hint, or after mending the spec or plan)"}`,
  );
}

function refusedByStrict({ ok, verdict }: RunOutcome): string {
  return !ok && isDone(verdict) ? ", which the user's --strict refuses" : "";
}

function headline({ steps, tasks, branch }: RunOutcome): string {
  if (steps) return `${steps.filter(({ status }) => status === "completed").length} of ${steps.length} steps completed`;
  return `${tasks.filter(({ commit }) => commit).length} of ${tasks.length} sprints landed on ${branch}`;
}

/** A failed check is left to the diagnostics, which give it with its fix. */
function tellTask({ title, verdict, commit, reason, checks, criteria }: TaskSummary): string {
  const note = commit?.slice(0, 7) ?? (verdict === "BLOCKED" ? reason : undefined);
  const head = plainLine(`${verdict} ${plainLine(title, 80)}${note ? ` (${note})` : ""}`, 240);
  const details = tellJudgement({ checks: checks.filter(({ status }) => status === "WARN"), criteria });
  return [head, ...details].join("\n  ");
}

export const applyTool = defineMcpTool({
  name: "apply",
  description:
    "Merge a spec's proven commits into the current branch. If that has moved on, the merged code is tested first. On a conflict or a failure nothing changes: call run.",
  input: { run: z.string().optional().describe("A spec's or run's id. Default: the latest") },
  async perform({ run }, { place, flags, jobs, signal }) {
    const { sandbox, offline, allowNet, allowRead } = flags;
    const perform: Work["perform"] = async (watch) => {
      const result = await apply({ ...place, ...watch, sandbox, offline, allowNet, allowRead, run });
      const { ok, diagnostics } = result;
      return () => ({ text: lines(ok && describeApplied(result), tellDiagnostics(diagnostics)), isError: !ok });
    };
    return jobs.attend({ key: JSON.stringify({ apply: run ?? null }), title: "apply", perform }, signal);
  },
});
