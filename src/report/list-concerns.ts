// What a reviewer should doubt about a run or a change.
import { count } from "../formats/figures.js";
import { plannerStep } from "../journal/events.js";
import { objectionsOf } from "../journal/tell-person.js";
import { type Cell, type Mark, markOf } from "./report-document.js";
import type { BranchCommit } from "./view-branch.js";
import type { RunView, TaskView } from "./view-run.js";
import { viewVerdict } from "./view-verdict.js";

export type Judged = Pick<
  TaskView,
  | "title"
  | "status"
  | "criteria"
  | "checks"
  | "gates"
  | "testsChanged"
  | "steps"
  | "restored"
  | "deep"
  | "reason"
  | "commit"
>;

export const unproven: Mark = { text: "unproven", tone: "warn" };

/** Of one sprint. The rest are under Proof. */
const mostUnproven = 12;

/** The worst first. */
export function listConcerns(
  { kind, tasks, stopReason, stopFix, verdict, state, problems }: RunView,
  commits: BranchCommit[] = [],
): Cell[] {
  const concerns = [
    ...commits.flatMap((commit) => concernsOfCommit(commit, tasks)),
    ...tasks.flatMap((task) => concernsOf(task, kind === "spec" ? `${task.title}: ` : "")),
  ];
  if (stopFix) concerns.unshift({ text: "What to do", note: stopFix });
  if (stopReason) concerns.unshift({ mark: markOf("stopped"), note: stopReason });
  for (const { message, fix } of problems) {
    const isTold = tasks.some(({ reason }) => reason && message.includes(reason));
    if (!isTold) concerns.push({ mark: markOf("FAIL"), note: message });
    if (fix) concerns.push({ text: "What to do", note: fix });
  }
  // A spec's last check, of the whole branch, belongs to no sprint.
  if (state === "ended" && kind === "spec" && tasks.every(({ commit }) => commit)) {
    if (verdict === "FAIL" && problems.length === 0)
      concerns.push({
        mark: markOf("FAIL"),
        note: "Every sprint landed, but a test or gate still fails on the branch.",
      });
    if (verdict === "DONE_WITH_CONCERNS" && tasks.every(({ status }) => status === "PASS"))
      concerns.push({ mark: markOf("WARN"), note: "Tests listed under knownFailures still fail." });
  }
  const isBad = ({ mark }: Cell): boolean => mark?.tone === "bad";
  return [...concerns.filter(isBad), ...concerns.filter((concern) => !isBad(concern))];
}

/** What no sprint speaks for: a commit that nothing judged, or one that a later commit of its sprint builds on. */
function concernsOfCommit({ id, subject, author, sprint, judgement }: BranchCommit, tasks: TaskView[]): Cell[] {
  const text = `${id.slice(0, 7)} ${subject}`;
  if (!judgement) {
    const note = sprint
      ? "It was amended, rebased or built in another clone, and no run here judged it as it is."
      : `${author} added it, and no run judged it.`;
    return [{ mark: unproven, text, note }];
  }
  if (tasks.some(({ commit }) => commit === id)) return [];
  // Its criteria have been judged again since, but what else it did is still on the branch.
  const checks = judgement.checks.filter(({ name }) => name !== "criteria_proven");
  const { testsChanged } = judgement;
  return concernsOf({ status: "PASS", checks, testsChanged, criteria: [], steps: [], restored: [] }, `${text}: `);
}

export function concernsOf(
  { status, reason, checks, steps, criteria, testsChanged = [], restored, deep }: Omit<Judged, "title" | "gates">,
  prefix: string,
): Cell[] {
  const unexecuted = deep?.unexecuted.flatMap(({ lines }) => lines).length;
  const gaps = [
    unexecuted && `${count(unexecuted, "line")} that no test executes`,
    deep?.survivors.length && `${count(deep.survivors.length, "mutant")} that no test notices`,
  ]
    .filter(Boolean)
    .join(", ");
  const open = criteria.filter(({ state }) => checks.length > 0 && state !== "proven");
  const concerns: Cell[] = [
    ...viewVerdict({ checks }).objections.map((check) => ({
      mark: markOf(check.status),
      text: prefix + check.name,
      note: check.evidence,
    })),
    ...steps
      // Why a planner failed is the sprint's own reason.
      .filter(({ id, status }) => id !== plannerStep && (status === "failed" || status === "skipped"))
      .map(({ id, status: ended, reason, takesTurns }) => {
        const note = reason?.replace(objectionsOf({ checks }), "").trim();
        if (status === "BLOCKED") return { mark: markOf(status), text: `${prefix}the builder gave up`, note };
        return { mark: markOf(ended), text: prefix + (takesTurns ? "the builder" : `step ${id}`), note };
      }),
    ...testsChanged.map(({ test, reason: note }) => ({
      mark: { text: "old test changed", tone: "warn" } as const,
      text: test,
      note,
    })),
    // The check above says why; this names them for a reader who skims.
    ...open
      .slice(0, mostUnproven)
      .map(({ id, source, state, text }) => ({ mark: markOf(state), text: source ?? id, note: text })),
    ...(open.length > mostUnproven
      ? [{ note: `${prefix}${open.length - mostUnproven} more are unproven, under Proof.` }]
      : []),
    ...(gaps ? [{ mark: markOf("note"), text: `${prefix}marked in the diff`, note: gaps }] : []),
    ...(restored.length > 0
      ? [{ mark: markOf("rolled back"), text: `${prefix}restored`, note: restored.join("\n") }]
      : []),
  ];
  const told = concerns.some(({ note }) => note && reason?.includes(note));
  const unexplained = reason ? !told : status === "DONE_WITH_CONCERNS" && concerns.length === 0;
  const note = reason ?? "No journal here has the proof of its commit.";
  return unexplained ? [{ mark: markOf(status), text: prefix.slice(0, -2), note }, ...concerns] : concerns;
}
