import path from "node:path";
import { openRoles } from "../builders/agent/agent.js";
import { loadSettings } from "../config/load-settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { plainText } from "../formats/plain-text.js";
import { isQuoted, quote, unquoted } from "../formats/quoted-text.js";
import { describeRevision, type Revision } from "../formats/sprint/revision.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { findRun, latestRunOf, withRunLock } from "../journal/find-run.js";
import { shellWord } from "../journal/next-command.js";
import { sumUsage } from "../journal/run-state.js";
import { BuildRecord } from "../missions/build/build-record.js";
import { askForRevision, type Reviewed, type RevisionDraft, readRevision } from "../missions/build/draft-revision.js";
import { modelPlanner } from "../missions/build/model-planner.js";
import type { Stop } from "../models/model.js";
import { requirePrice } from "../models/prices.js";
import { findSpec, listSpecs, type SpecFile } from "../sprints/find-spec.js";
import { refuseIfOnFleet } from "../sprints/fleet-refs.js";
import type { Landing } from "../sprints/landed-sprints.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { everLanded } from "../sprints/plan-replay.js";
import { finishRevision, makeRevision } from "../sprints/revisions.js";
import { planRevision } from "../sprints/reword-criteria.js";
import { SpecBranch } from "../sprints/spec-branch.js";
import { findProject } from "../workspace/find-project.js";
import { listChanges } from "../workspace/list-changes.js";
import { withFileLock } from "../workspace/lock.js";
import { beforeRun, type RunOptions, type RunOutcome, run } from "./run.js";

export interface ReviseOptions extends Omit<RunOptions, "target" | "command"> {
  feedback: string;
  /** The feedback is other people's text, such as a pull request's comments. */
  quoted?: boolean;
  /** A spec's id or file. The default is that of the latest run. */
  spec?: string;
  /** The sprint that the feedback concerns, by its id or its place from 1. The default is the planner's choice. */
  sprint?: string;
  /** No criterion changes. With only one sprint to choose from, no planner is asked. */
  keepCriteria?: boolean;
  /** Approve the rewordings unseen. */
  yes?: boolean;
  /** A revision's id, or a way to ask a person. Without either, one that needs approval ends with exit code 3. */
  approve?: string | ((revision: Revision) => Promise<boolean>);
  /** @internal The flags that `run` has too, as they were typed. */
  typedFlags?: string[];
}

export interface ReviseOutcome extends RunOutcome {
  specId: string;
  /** Absent where feedback that was already stored is carried on with. */
  revision?: Revision;
}

export const maxFeedbackLength = 50_000;

/** Stores feedback with the sprints that it concerns, rewords their criteria where it must, and runs the spec. */
export async function revise(given: ReviseOptions): Promise<ReviseOutcome> {
  const refuse = (message: string, fix: string) => new Refusal(error("bad_usage", message, { fix }));
  if (plainText(given.feedback).trim() === "") throw refuse("the feedback is empty", "say what to change");
  if (given.feedback.length > maxFeedbackLength)
    throw refuse(`the feedback is over the limit of ${maxFeedbackLength} characters`, "give only what is still to do");

  const root = findProject(given);
  if (listSpecs(root).specs.some(({ file, spec }) => [file, spec.specId].includes(given.feedback)))
    throw refuse("a spec is named, and no feedback", "say what to change after it, in quotes");
  const named = given.spec ?? findRun(root, undefined, ({ kind, phase }) => kind === "spec" && phase !== "undone").file;
  const { file, spec } = findSpec(root, named);
  const { specId } = spec;
  const { sandbox } = await permitModel(loadSettings(root, given).settings.permissions, given.confirm);
  const options = { ...given, sandbox };
  const store = () => storeFeedback(root, file, options);
  const {
    halted,
    revision,
    notes = [],
  } = await withRunLock(root, { kind: "spec", subject: specId, file }, store, { startsRun: false });
  if (halted) return { ...halted, specId, revision };
  const command = ["specproof run", ...[specId, ...(given.typedFlags ?? [])].map(shellWord)].join(" ");
  const stillOpen = warning("revision_open", "the feedback is stored, and its revision has not landed whole", {
    fix: `to take it back: specproof undo ${shellWord(specId)}`,
  });
  const result = await run({ ...options, project: root, target: file, again: false, command }).catch(
    (thrown: unknown) => {
      throw thrown instanceof Refusal ? new Refusal(thrown.diagnostics, notes, stillOpen) : thrown;
    },
  );
  const isLanded = result.runId !== null && result.tasks.every(({ commit }) => commit);
  if (!isLanded && !result.diagnostics.some(({ code }) => code === "replay_unfinished")) notes.push(stillOpen);
  return { ...result, diagnostics: [...notes, ...result.diagnostics], specId, revision };
}

interface Stored {
  halted?: RunOutcome;
  revision?: Revision;
  notes?: Diagnostic[];
}

async function storeFeedback(root: string, file: string, options: ReviseOptions): Promise<Stored> {
  finishRevision(root);
  const specFile = findSpec(root, file);
  const { specId, metadata } = specFile.spec;
  await refuseIfOnFleet(root, specId);
  const branch = await SpecBranch.open(root, specId, { fromHead: false });
  await branch.refuseIfCheckedOut();
  const landed = await everLanded(root, specId, branch.tip, latestRunOf(root, { kind: "spec", subject: specId, file }));
  const { sprints } = loadSprints(root, specFile, { write: false });
  const earlier = metadata?.reviewFeedback ?? [];
  if (!sprints.some(({ id }) => landed.has(id))) {
    const fix = `specproof run ${shellWord(specId)}, with --hint "…" if you have advice`;
    throw new Refusal(error("nothing_landed", `no sprint of ${specId} has landed, so none can be revised`, { fix }));
  }
  const candidates = options.sprint === undefined ? sprints : [namedSprint(sprints, options.sprint)];
  const told = earlier.filter((one) => options.sprint === undefined || candidates.some(({ id }) => id in one.sprints));
  const feedback = whatIsNew(
    options,
    told.map(({ text }) => text),
  );
  if (feedback === "") {
    if (sprints.some(({ id, inputHash }) => landed.get(id)?.inputHash !== inputHash)) return {};
    const fix = "if something is still wrong, say what, in other words";
    throw new Refusal(error("already_revised", "this feedback was given before, and its revision has landed", { fix }));
  }

  const about = JSON.stringify([specId, options.keepCriteria, candidates.map(({ id, inputHash }) => id + inputHash)]);
  const record = BuildRecord.open(root, feedback, { about });
  const halt = (exitCode: 1 | 3, reason: Diagnostic, next: string): RunOutcome => ({
    ...beforeRun(exitCode, [reason], next),
    planningUsage: sumUsage(record.state.spent),
  });
  const draft = await draftRevision(root, record, await withFiles(root, candidates, landed), { ...options, specId });
  const again = (): string => retype(record, specId, options);
  if ("kind" in draft) return { halted: halt(1, error(draft.code, draft.reason, { fix: draft.fix }), again()) };
  if (draft.sprints.length === 0) {
    const fix = "say what to change, or name the sprint with --sprint";
    throw new Refusal(error("nothing_to_revise", "the planner finds no request for a change in the feedback", { fix }));
  }

  const chosen = sprints.filter(({ id }) => draft.sprints.includes(id));
  const revision = {
    id: hashOf(JSON.stringify([about, feedback, draft])).slice(0, 12),
    feedback: unquoted(feedback),
    sprints: chosen.map(({ id, title }) => ({ id, title })),
    rewordings: draft.rewordings,
  };
  const { approve, yes } = options;
  const needsApproval = !yes && (draft.rewordings.length > 0 || isQuoted(feedback));
  if (needsApproval && !(typeof approve === "function" ? await approve(revision) : approve === revision.id)) {
    const fix = "add --yes to take it, --keep-criteria to reword nothing, or --again for another draft";
    const reason = error("approval_needed", "the revision waits for your approval; nothing has changed", { file, fix });
    return { halted: halt(3, reason, `${again()} --yes`), revision };
  }
  if (!needsApproval || typeof approve !== "function")
    for (const line of describeRevision(revision)) options.onNotice?.(line);

  const reviewed = Object.fromEntries(chosen.map(({ id }) => [id, landed.get(id)?.inputHash ?? ""]));
  const entry = { text: feedback, givenAt: new Date().toISOString(), sprints: reviewed };
  const notes = withFileLock(root, () => {
    const now = refuseIfEdited(root, specFile, sprints);
    const swaps = planRevision(root, findSpec(root, file), now, entry, draft.rewordings);
    return makeRevision(root, { specFile: file, swaps });
  });
  return { revision, notes };
}

function namedSprint(sprints: Sprint[], name: string): Sprint {
  const sprint = sprints.find(({ id }, index) => name === id || name === String(index + 1));
  if (sprint) return sprint;
  const fix = `use one of ${sprints.map(({ title }, index) => `${index + 1} (${title})`).join(", ")}`;
  throw new Refusal(error("unknown_sprint", `the spec has no sprint ${name}`, { fix }));
}

/** A thread of comments comes whole each time, so what it began with before is left out. */
function whatIsNew({ feedback, quoted }: ReviseOptions, earlier: string[]): string {
  const text = quoted || isQuoted(feedback) ? quote(feedback) : plainText(feedback).trim();
  if (text === earlier.at(-1)) return "";
  if (!isQuoted(text)) return text;
  const skip = (rest: string, old: string): string =>
    `${rest}\n`.startsWith(`${old}\n`) ? rest.slice(old.length).trim() : rest;
  return quote(earlier.map(unquoted).reduce(skip, unquoted(text)));
}

function withFiles(root: string, sprints: Sprint[], landed: ReadonlyMap<string, Landing>): Promise<Reviewed[]> {
  return Promise.all(
    sprints.map(async (sprint) => {
      const commit = landed.get(sprint.id)?.commit;
      const changes = commit ? await listChanges(root, `${commit}^`, commit) : [];
      return { ...sprint, files: changes.map(({ file }) => file) };
    }),
  );
}

/** The planner's reply is kept, so that what is approved later is what was shown, and is paid for once. */
async function draftRevision(
  root: string,
  record: BuildRecord,
  sprints: Reviewed[],
  options: ReviseOptions & { specId: string },
): Promise<RevisionDraft | Stop> {
  const { keepCriteria, specId, signal } = options;
  const only = sprints.length === 1 ? sprints.map(({ id }) => id) : [];
  if (keepCriteria && only.length > 0) return { sprints: only, rewordings: [] };
  if (options.again || record.state.revision === undefined) {
    const { settings } = loadSettings(root, options);
    await requirePrice(settings);
    const models = openRoles(root, settings, options);
    try {
      const planner = modelPlanner(await models.planner(), record, settings.budget, signal);
      record.save({ specId });
      options.onActivity?.({ kind: "stage", stage: "The model is reading the feedback" });
      const reply = await askForRevision(planner, sprints, record.state.request);
      if (typeof reply !== "string") return reply;
      record.save({ revision: reply });
    } finally {
      await models.close();
    }
  }
  const read = readRevision(record.state.revision ?? "", sprints);
  if ("problems" in read) return draftRevision(root, record, sprints, { ...options, again: true });
  // Other people's comments may ask for nothing. The user's own words, or choice of a sprint, mean that something is due.
  const isMeant = only.length > 0 && (options.sprint !== undefined || !isQuoted(record.state.request));
  return { sprints: isMeant ? only : read.value.sprints, rewordings: keepCriteria ? [] : read.value.rewordings };
}

/** Other people's text is read from a file, and never printed as part of a command. */
function retype(record: BuildRecord, specId: string, { sprint, keepCriteria, typedFlags = [] }: ReviseOptions): string {
  const { request } = record.state;
  const flags = [...(sprint ? ["--sprint", sprint] : []), ...(keepCriteria ? ["--keep-criteria"] : []), ...typedFlags];
  const inFile = isQuoted(request) || /^-|\n|.{200}/.test(request);
  const words = [specId, inFile ? "-" : request, ...flags].map(shellWord).join(" ");
  return `specproof revise ${words}${inFile ? ` < ${shellWord(path.relative(".", record.keepRequest()))}` : ""}`;
}

/** The sprints, with their contracts on disk. A person may have edited the spec while they were being asked. */
function refuseIfEdited(root: string, specFile: SpecFile, before: Sprint[]): Sprint[] {
  const { sprints } = loadSprints(root, specFile, { write: true });
  const inputsOf = (some: Sprint[]): string => some.map(({ inputHash }) => inputHash).join();
  if (inputsOf(sprints) === inputsOf(before)) return sprints;
  const details = { file: specFile.file, fix: "run this again" };
  throw new Refusal(error("spec_changed", "the spec was edited while the revision was drafted", details));
}
