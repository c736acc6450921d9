import path from "node:path";
import { openRoles } from "../builders/agent/agent.js";
import { canConverse } from "../builders/choose-builder.js";
import { loadSettings } from "../config/load-settings.js";
import type { Settings } from "../config/settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { plainText } from "../formats/plain-text.js";
import { quote } from "../formats/quoted-text.js";
import { standsApart } from "../formats/spec/draft-spec.js";
import { sumUsage } from "../journal/run-state.js";
import { BuildRecord, type Scaffold, scaffolds } from "../missions/build/build-record.js";
import { draftQuickSpec, placeDraft } from "../missions/build/draft-quick-spec.js";
import { modelPlanner } from "../missions/build/model-planner.js";
import { adoptHeading, featureOfBuild, gaveUp, maxAttempts, type Planning } from "../missions/build/planning.js";
import { describeCriterion, type Proposal, proposalOf } from "../missions/build/proposal-of.js";
import { guessScaffold, scaffoldProject } from "../missions/build/scaffold-project.js";
import { writeDeliverable } from "../missions/build/write-deliverable.js";
import { findFeature } from "../missions/find-feature.js";
import { writeSpec } from "../missions/write-spec.js";
import type { Stop } from "../models/model.js";
import { requirePrice } from "../models/prices.js";
import { checkBase, warnOfFailures } from "../proof/check-base.js";
import { readRules } from "../proof/gates/read-rules.js";
import { shellWord } from "../report/summarise-run.js";
import { withRunners } from "../runners/index.js";
import { findSpec } from "../sprints/find-spec.js";
import { isEmptyProject, startHistory } from "../workspace/empty-project.js";
import { findProject } from "../workspace/find-project.js";
import { git, resolveCommit } from "../workspace/git.js";
import { takeLock } from "../workspace/lock.js";
import { answer, type Interview } from "./answer.js";
import { type DryRunOutcome, dryRun } from "./dry-run.js";
import { next } from "./next.js";
import { beforeRun, type RunOptions, type RunOutcome, run } from "./run.js";

export type { Proposal };

export interface BuildInterview extends Interview {
  chooseScaffold(choices: readonly Scaffold[], guess: Scaffold): Promise<Scaffold | undefined>;
  approve(proposal: Proposal): Promise<boolean>;
}

export interface BuildOptions extends Omit<RunOptions, "target"> {
  request: string;
  /** The request is other people's text, such as an issue. */
  quoted?: boolean;
  /** Go straight to a one-feature spec, with no mission. */
  quick?: boolean;
  /** Approve the criteria unseen, and guess the scaffold. It answers no question. */
  yes?: boolean;
  /** An empty folder starts as this, where the builder would otherwise set it up. */
  scaffold?: Scaffold;
  /** Without it, a build that needs a person ends with exit code 3. */
  interview?: BuildInterview;
}

export interface BuildOutcome extends RunOutcome {
  /** The feature's folder name. A quick build has none. */
  feature: string | null;
  specId: string | null;
  /** Present while the criteria wait for approval. */
  proposal?: Proposal;
}

export const maxRequestLength = 500_000;

/** Takes a request to a spec, has that approved, and runs it. The same request resumes wherever it stopped. */
export function build(options: BuildOptions): Promise<BuildOutcome> {
  return withRunners(options.ownRunners, () => planAndRun(options));
}

/** Shows what a build's spec would run. It calls no model, so the spec has to be drafted already. */
export async function dryBuild(options: BuildOptions): Promise<DryRunOutcome> {
  const root = findProject(options);
  const { specId } = BuildRecord.open(root, requestOf(options), options).state;
  if (specId !== undefined) return dryRun({ ...options, project: root, target: specId });
  const fix = "leave out --dry-run and --yes: the build then waits for your approval before it runs anything";
  throw new Refusal(error("no_spec_yet", "this request has no spec yet, and drafting one takes a model", { fix }));
}

const requestOf = ({ request, quoted }: BuildOptions): string => (quoted ? quote(request) : request);

async function planAndRun(given: BuildOptions): Promise<BuildOutcome> {
  refuseBadUsage(given);
  const options = { ...given, request: requestOf(given) };
  const root = findProject(options);
  const lock = await takeLock(root, BuildRecord.fileOf(options.request, options.quick));
  if ("heldBy" in lock) {
    const fix = "wait for it to end, or stop it and run this again";
    throw new Refusal(error("run_in_progress", `this request is being built by process ${lock.heldBy}`, { fix }));
  }
  try {
    const { sandbox } = await permitModel(loadSettings(root, options).settings.permissions, options.confirm);
    const record = BuildRecord.open(root, options.request, options);
    const result = await advance(root, record, { ...options, sandbox });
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
  if (plainText(request).trim() === "") refuse("the request is empty", "say what to build, in a sentence");
  if (request.length > maxRequestLength)
    refuse(
      `the request is over the limit of ${maxRequestLength} characters`,
      "put its documents in the project, and name their paths",
    );
  if (scaffold !== undefined && !scaffolds.includes(scaffold))
    refuse(`there is no scaffold ${scaffold}`, `use one of ${scaffolds.join(", ")}`);
}

async function advance(
  root: string,
  record: BuildRecord,
  options: BuildOptions,
): Promise<RunOutcome & Pick<BuildOutcome, "proposal">> {
  const { request, interview } = options;
  const command = resumingCommand(record, options);
  const { settings, diagnostics } = loadSettings(root, options);
  const halted = (exitCode: 1 | 3, reasons: Diagnostic[], next: string): RunOutcome =>
    beforeRun(exitCode, [...diagnostics, ...reasons], next);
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

  return run({ ...options, project: root, target: specId, again: false, command });
}

/** A long or quoted request is read from a file, and never printed. */
function resumingCommand(record: BuildRecord, { request, quick, command }: BuildOptions): string {
  const typed =
    command ?? `specproof build ${standsApart(request) ? "-" : shellWord(request)}${quick ? " --quick" : ""}`;
  return standsApart(request) ? `${typed} < ${shellWord(path.relative(".", record.keepRequest()))}` : typed;
}

/** Takes a request as far as a spec, and gives its id. Whatever can be known to be wrong is refused before asking. */
async function planBuild(
  root: string,
  record: BuildRecord,
  settings: Settings,
  options: BuildOptions,
): Promise<string | Stop> {
  const { request, hint, signal, onNotice, onActivity } = options;
  const onStage = (stage: string): void => onActivity?.({ kind: "stage", stage });
  const onGate = (command: string): void => onActivity?.({ kind: "gate", command });
  const isNew = record.state.scaffold !== undefined || isEmptyProject(root);
  if (!isNew && (await resolveCommit(root, "HEAD")) === undefined) {
    const fix = "run: git init && git add -A && git commit -m 'Start'";
    throw new Refusal(
      error("no_commit", "this folder has files but no git commit, and a build starts from one", { fix }),
    );
  }
  await requirePrice(settings);
  const models = openRoles(root, settings, options);
  try {
    const [model, builder] = await Promise.all([models.planner(), models.builder()]);
    const wish = settings.wish.builder;
    const isPlain = (record.state.scaffold ?? options.scaffold) !== undefined || wish === "plan";
    const setsUp = isNew && !isPlain && (wish === "tools" || canConverse(builder));
    if (setsUp) await startHistory(root);
    else if (isNew) {
      const scaffold = record.state.scaffold ?? (await chooseScaffold(options));
      const fix = "add --scaffold node or --scaffold python";
      if (!scaffold)
        return {
          kind: "stop",
          code: "scaffold_needed",
          reason: "the folder is empty, so it needs a project to start from",
          fix,
        };
      record.save({ scaffold });
      await scaffoldProject(root, scaffold);
      record.save({ scaffold: undefined });
      onNotice?.(`committed a ${scaffold} scaffold`);
    }
    const base = await git(root, ["rev-parse", "HEAD"]);
    onStage("Running the gates on a copy of the base");
    const report = await checkBase({ ...settings.permissions, byModel: true, root, base, signal, onNotice, onGate });
    for (const { message } of warnOfFailures(report)) onNotice?.(message);
    const { gates } = await readRules(root, base);
    const planner = modelPlanner(model, record, settings.budget, signal);
    const planning = {
      root,
      request,
      record,
      planner,
      hint,
      gates,
      setsUp,
      unattended: options.yes,
      onNotice,
      onStage,
    };
    return await (options.quick
      ? draftQuickSpec(planning, isNew ? "greenfield" : "brownfield")
      : walkMission(planning, options.interview));
  } finally {
    await models.close();
  }
}

async function chooseScaffold({ scaffold, yes, request, interview }: BuildOptions): Promise<Scaffold | undefined> {
  if (scaffold !== undefined) return scaffold;
  const guess = guessScaffold(request);
  return yes ? guess : interview?.chooseScaffold(scaffolds, guess);
}

type Step = Awaited<ReturnType<typeof next>>;

const maxRounds = 3;

/** Has the planner take a feature through its mission, by `next` as anyone would. Returns the spec's id. */
async function walkMission(planning: Planning, interview?: Interview): Promise<string | Stop> {
  const { root, record } = planning;
  const feature = await featureOfBuild(planning);
  const rounds = new Map<string, number>();
  let step = await next({ project: root, feature });
  while (step.kind !== "terminal") {
    const id = step.step_id ?? "";
    if (step.kind === "decision_required") {
      const question = `the ${id} step needs an answer first: ${step.input_key}`;
      const answer = await interview?.ask({ questionId: id, question, options: [] });
      const fix = `specproof next --feature ${shellWord(feature)} --answer "your answer"`;
      if (answer === undefined) return { kind: "stop", code: "decision_required", reason: question, fix };
      step = await next({ project: root, feature, answer });
      continue;
    }
    rounds.set(id, (rounds.get(id) ?? 0) + 1);
    if ((rounds.get(id) ?? 0) > maxRounds) {
      const reason = `the review still asks for changes after ${maxRounds} rounds`;
      return {
        kind: "stop",
        code: "review_unsettled",
        reason,
        fix: `read the review in ${findFeature(root, feature).folder}, and give a --hint`,
      };
    }
    const after = await passStep(planning, feature, step);
    if (after.kind === "stop") return after;
    step = after;
  }
  const specId = step.specId ?? (await writeSpec(root, findFeature(root, feature))).specId;
  record.save({ specId, open: undefined });
  return specId;
}

/** Gives the step that opens once this one's guard is content. What is already written is tried before asking again. */
async function passStep(planning: Planning, feature: string, step: Step): Promise<Step | Stop> {
  const { root, record } = planning;
  const id = step.step_id ?? "";
  const { steps, ahead, open: last } = record.state;
  const reopened = steps.includes(id) && steps.indexOf(id) < steps.indexOf(last?.step ?? "");
  const open = last && last.step === id ? last : { step: id, reopened, written: reopened ? [] : ahead };
  record.save({ open, steps: [...new Set([...steps, id])] });

  const { folder } = findFeature(root, feature);
  const files = step.deliverables.filter(({ required }) => required).map(({ file }) => file);
  let due = files.filter((file) => !open.written.includes(file));
  let guardFailures: string[] = [];
  for (let attempt = due.length > 0 ? 1 : 0; attempt <= maxAttempts; attempt += 1) {
    while (due[0] !== undefined) {
      const settled = files.filter((file) => !due.includes(file));
      const task = { feature, file: due[0], settled, reopened: open.reopened, guardFailures };
      const written = await writeDeliverable(planning, task);
      if ("kind" in written) return written;
      due = due.filter((file) => !written.includes(file));
      open.written = [...new Set([...open.written, ...written])];
      record.save({ open, ahead: written.filter((file) => !files.includes(file)) });
    }
    await adoptHeading(root, feature);
    const after = await next({ project: root, feature, result: "success" });
    if (after.kind === "terminal" || after.step_id !== id) return after;
    guardFailures = after.guard_failures;
    const blamed = files.filter((file) => guardFailures.join("\n").includes(file.slice(folder.length + 1)));
    due = blamed.length > 0 ? blamed : files;
  }
  return gaveUp(due.join(", ") || id, guardFailures, "mend that by hand, or name a stronger --planner-model");
}
