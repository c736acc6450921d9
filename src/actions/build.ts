import { loadSettings } from "../config/load-settings.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { type ModelUsage, sumUsage } from "../journal/sum-usage.js";
import { BuildRecord, type Scaffold, scaffolds } from "../missions/build/build-record.js";
import { placeDraft } from "../missions/build/draft-quick-spec.js";
import { budgetLeft, checkPlanningBudget } from "../missions/build/planning-budget.js";
import { describeCriterion, type Proposal, proposalOf } from "../missions/build/proposal-of.js";
import { guessScaffold } from "../missions/build/scaffold-project.js";
import type { Stop } from "../models/model.js";
import { findSpec } from "../specs/find-spec.js";
import { findProject } from "../workspace/find-project.js";
import { takeLock } from "../workspace/lock.js";
import { answer, type Interview } from "./answer.js";
import { outcome } from "./outcome.js";
import { planBuild } from "./plan-build.js";
import { type RunOptions, type RunOutcome, run } from "./run.js";
import { shellWord } from "./summarise-run.js";

export type { Proposal };

export interface BuildInterview extends Interview {
  chooseScaffold(choices: readonly Scaffold[], guess: Scaffold): Promise<Scaffold | undefined>;
  approve(proposal: Proposal): Promise<boolean>;
}

export interface BuildOptions extends Omit<RunOptions, "target"> {
  request: string;
  /** Go straight to a one-feature spec, with no mission. */
  quick?: boolean;
  /** Approve the criteria unseen, and guess the scaffold. It answers no question. */
  yes?: boolean;
  /** What an empty folder starts as. */
  scaffold?: Scaffold;
  /** Without it, a build that needs a person ends with exit code 3. */
  interview?: BuildInterview;
}

export interface BuildOutcome extends RunOutcome {
  /** The feature's folder name. A quick build has none. */
  feature: string | null;
  specId: string | null;
  /** What drafting the spec used. `usage` has the run's share. */
  planningUsage: ModelUsage[];
  /** Present while the criteria wait for approval. */
  proposal?: Proposal;
}

const maxRequestLength = 20_000;

/** Takes a request to a spec, has that approved, and runs it. The same request resumes wherever it stopped. */
export async function build(options: BuildOptions): Promise<BuildOutcome> {
  refuseBadUsage(options);
  const root = findProject(options);
  const lock = await takeLock(root, BuildRecord.fileOf(options.request, options.quick));
  if ("heldBy" in lock) {
    const fix = "wait for it to end, or stop it and run this again";
    throw new Refusal(error("run_in_progress", `this request is being built by process ${lock.heldBy}`, { fix }));
  }
  try {
    const record = BuildRecord.open(root, options.request, options);
    const result = await advance(root, record, options);
    const { feature = null, specId = null, spent } = record.state;
    return { ...result, feature, specId, planningUsage: sumUsage(spent) };
  } finally {
    lock.release();
  }
}

function refuseBadUsage({ request, scaffold }: BuildOptions): void {
  const refuse = (message: string, fix: string): never => {
    throw new Refusal(error("bad_usage", message, { fix }));
  };
  if (request.trim() === "") refuse("the request is empty", "say what to build, in a sentence");
  if (request.length > maxRequestLength)
    refuse(`the request is over the limit of ${maxRequestLength} characters`, "shorten it, or write a spec");
  if (scaffold !== undefined && !scaffolds.includes(scaffold))
    refuse(`there is no scaffold ${scaffold}`, `use one of ${scaffolds.join(", ")}`);
}

async function advance(
  root: string,
  record: BuildRecord,
  options: BuildOptions,
): Promise<RunOutcome & Pick<BuildOutcome, "proposal">> {
  const { request, quick, interview } = options;
  const { command = `specproof build ${shellWord(request)}${quick ? " --quick" : ""}` } = options;
  const { settings, diagnostics } = loadSettings(root, options);
  const halted = (exitCode: 1 | 3, reasons: Diagnostic[], next: string): RunOutcome => ({
    ...outcome(exitCode, [...diagnostics, ...reasons]),
    runId: null,
    verdict: exitCode === 3 ? "BLOCKED" : "FAIL",
    tasks: [],
    stopped: exitCode === 1,
    usage: [],
    next,
  });
  const stopped = ({ code, reason, fix }: Stop): RunOutcome => {
    const reasons = [error(code, reason, { fix })];
    if (code === "scaffold_needed") return halted(3, reasons, `${command} --scaffold ${guessScaffold(request)}`);
    return code === "decision_required" ? halted(3, reasons, `${fix} && ${command}`) : halted(1, reasons, command);
  };

  placeDraft(root, record);
  const specId = record.state.specId ?? (await planBuild(root, record, settings, options));
  if (typeof specId !== "string") return stopped(specId);

  const answered = await answer({ project: root, spec: specId, interview });
  if (answered.open.length > 0)
    return halted(3, answered.diagnostics, `specproof answer ${shellWord(specId)} && ${command}`);

  const proposal = proposalOf(findSpec(root, specId));
  const approved = hashOf(JSON.stringify(proposal));
  if (record.state.approved !== approved) {
    if (!options.yes && !(await interview?.approve(proposal))) {
      const message = record.state.approved
        ? "the spec has changed since it was approved"
        : "the criteria wait for your approval";
      const details = { file: proposal.file, fix: `edit the spec if need be, then: ${command} --yes` };
      return { ...halted(3, [error("approval_needed", message, details)], `${command} --yes`), proposal };
    }
    record.save({ approved });
    // The file may have been edited while the person was reading.
    if (!options.yes) return advance(root, record, options);
    for (const criterion of proposal.criteria) options.onNotice?.(`${criterion.id}: ${describeCriterion(criterion)}`);
  }

  const spent = checkPlanningBudget(record, settings.budget);
  if (spent) return stopped(spent);
  const left = budgetLeft(record, settings.budget);
  const limits = { maxTokens: left.tokens, maxUsd: left.usd, maxMinutes: left.minutes };
  const result = await run({ ...options, ...limits, project: root, target: specId, again: false, command });
  for (const diagnostic of result.diagnostics)
    if (diagnostic.code === "budget_spent") diagnostic.message += ", which is what planning left";
  return result;
}
