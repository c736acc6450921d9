import * as z from "zod/mini";
import { plainLine } from "../../formats/plain-text.js";
import type { Criterion } from "../../formats/verdict.js";
import type { Claim } from "../../journal/events.js";
import type { Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { deepChecks } from "../../proof/checks/deep-proof.js";
import type { Judgement } from "../../proof/judgement.js";
import { describeFailures } from "../brief.js";
import type { BuildEnd, Job } from "../builder.js";
import { judgeWork } from "../work-until-proven.js";
import { resultLimit } from "./looking.js";
import { reviewTestChanges } from "./review-test-changes.js";
import { defineTool, type Tool } from "./tool.js";

/** The sprint's end, or why the work goes back to the model. */
export type Ending = BuildEnd | { outcome: "refused" | "weak"; text: string };

/** `finish`, which calls the verifier, and `give_up`. */
export function endingTools(
  job: Job,
  { hasBeenWeak, contextTokens }: { hasBeenWeak(): boolean; contextTokens?: number },
): Tool<Ending>[] {
  async function finish(claim: Claim): Promise<Ending> {
    job.journal.append({ type: "work_claimed", task: job.sprint.id, claim });
    const judged = await judgeClaim(job, claim);
    if ("kind" in judged) return judged;
    if (judged.verdict === "FAIL") {
      const failures = describeFailures(judged.failures, resultLimit(contextTokens));
      return { outcome: "refused", text: readPrompt("tools/refused", { failures }) };
    }
    const weaknesses = hasBeenWeak() ? "" : listWeaknesses(judged, job.sprint.criteria).join("\n");
    if (weaknesses) return { outcome: "weak", text: readPrompt("tools/weak", { weaknesses }) };
    return { kind: "done", judgement: judged };
  }
  return [
    defineTool(
      "finish",
      "Have the work judged. summary is the commit's subject. proves gives each criterion's id with its tests. Name a test by its title or function name, or as file::name; a file's path means all its tests. tests_changed lists old tests that had to change.",
      {
        summary: z.string(),
        proves: z._default(z.array(z.object({ criterion: z.string(), tests: z.array(z.string()) })), []),
        tests_changed: z.optional(z.array(z.object({ test: z.string(), reason: z.string() }))),
      },
      ({ summary, proves, tests_changed = [] }) =>
        finish({ summary, criteriaTests: proves, testsChanged: tests_changed }),
    ),
    defineTool("give_up", "Stop, and tell the user why.", { reason: z.string() }, async ({ reason }) => ({
      kind: "gave_up",
      reason: plainLine(reason, 2000),
    })),
  ];
}

/** The verifier's judgement, with a second opinion on any old test that the claim excuses. */
export function judgeClaim(job: Job, claim: Claim): Promise<Judgement | Stop> {
  return judgeWork({ ...job, taskId: job.sprint.id }, async () => {
    const judgement = await job.judge(claim);
    const remarks = await reviewTestChanges(job, judgement);
    if ("kind" in remarks) return remarks;
    return remarks.length > 0 ? job.judge(claim, remarks) : judgement;
  });
}

/** What would land as a concern, and what a better test could mend. The rest of a check's evidence is for a reviewer. */
export function listWeaknesses(
  { criteria: results, checks }: Pick<Judgement, "criteria" | "checks">,
  criteria: readonly Criterion[],
): string[] {
  const deep = checks.filter(({ name, status }) => status === "WARN" && deepChecks.includes(name));
  const unproven = results.flatMap(({ id, state, evidence }) => {
    const { method, preservesBehaviour } = criteria.find((criterion) => criterion.id === id) ?? {};
    const isWeak = method === "test" && (state === "untested" || (state === "held" && !preservesBehaviour));
    return isWeak ? `- ${id} is ${state}: ${evidence}` : [];
  });
  return [...unproven, ...deep.flatMap(({ findings = [] }) => findings.map(({ message }) => `- ${message}`))];
}
