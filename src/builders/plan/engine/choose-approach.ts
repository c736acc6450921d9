// How each request of a step differs from the last.
// Candidates start afresh, since a small model that is shown its failed draft mostly gives it back.
import type { BlobStore } from "../../../journal/blob-store.js";
import type { StepState } from "../../../journal/run-state.js";
import { isCode, isTestFile } from "../../../languages/index.js";
import { isSmall, isTiny, type Model } from "../../../models/model.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";
import { versionOf } from "../../write-output.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

interface Approach {
  /** The text of its file that the step is shown, if there is any. */
  shown: string | undefined;
  /** The step's own work is left out of it. */
  afresh?: boolean;
  /** What failed, as the model is told. */
  repair?: string;
  temperature: number;
  /** Set for a candidate: how many more its attempt may draw. */
  spare?: number;
  /** The candidate is to spell its work out. Left alone, a small model packs it into one line, and gets that wrong. */
  plainly?: boolean;
}

/** A first attempt wants the likeliest reply, and a later one another. Candidates are worth only what they differ by. */
const temperatures = { firstOfSmall: 0, first: 0.2, later: 0.6, candidate: 1 };
const candidatesInAttempt = 6;
/** Candidates that are asked for alike come out alike, so these take turns. */
const waysToAsk: { plainly?: boolean; told?: boolean }[] = [{ plainly: true }, { plainly: true, told: true }, {}];
/** Of a failure, a small model can use about this many characters. */
const failureLength = 500;

interface Situation {
  step: LinkedStep;
  state: StepState;
  model: Model;
  /** Its file as it is now. */
  target: string | undefined;
  /** The file is as the step left it, and may be hidden. A larger planner and a stronger model see it as it is. */
  isOwn: boolean;
  /** How many of its requests have been answered. */
  asked: number;
  blobs: BlobStore;
}

/**
 * A model that cannot repair copies whatever draft it sees. So a small model, or one whose repair left the failures as
 * they were, is shown the file as its step found it. Nobody else's edit is ever hidden.
 */
export function chooseApproach(situation: Situation): Approach {
  const { step, state, model, target, isOwn, blobs } = situation;
  const { repair, repairs, found } = state;
  const original = (): string | undefined => (found ? blobs.text(found) : undefined);
  const writesCode = step.file !== undefined && isCode(step.file) && !isTestFile(step.file);
  if (isOwn && isSmall(model) && writesCode && repair) return nextCandidate(situation, original());

  const repeated = new Set(repairs.map(withoutLines)).size < repairs.length;
  const afresh = isOwn && repair !== undefined && (isTiny(model) || repeated || repair.by === "planner");
  const isFirst = state.attempts % (step.max_retries + 1) === 0 && !(afresh && isSmall(model));
  const temperature = temperatures[isFirst ? (isSmall(model) ? "firstOfSmall" : "first") : "later"];
  return { shown: afresh ? original() : target, afresh, repair: repair?.reason, temperature };
}

function nextCandidate({ step, state, model, target, asked }: Situation, original: string | undefined): Approach {
  const { repair, repairs, refusal } = state;
  const spare = (state.spare || candidatesInAttempt) - 1;
  // A crash names its own line, which a wrong result does not. No draft with a wrong result was seen to be mended.
  const crashed = (reason: string): boolean => reason.includes(`at ${step.file}:`);
  const isFirstCrash = repair && crashed(repair.reason) && repairs.filter(crashed).length === 1;
  if (isFirstCrash && !refusal && !isTiny(model))
    return { shown: target, repair: firstFailure(repair.reason), temperature: temperatures.later, spare };

  const { plainly, told } = waysToAsk[(asked - 1) % waysToAsk.length] ?? {};
  const failure = told && repair ? firstFailure(repair.reason) : undefined;
  return { shown: original, afresh: true, repair: failure, plainly, temperature: temperatures.candidate, spare };
}

function firstFailure(reason: string): string {
  const [first = ""] = reason.split(/\n\n(?=Test: )/);
  const lines = first.split("\n");
  const room = failureLength / 2;
  // The message comes first, and the test's own line last.
  const body = lines.slice(0, -2).join("\n").slice(0, room);
  return first.length <= failureLength ? first : [body, lines.at(-2)?.slice(0, room), lines.at(-1)].join("\n");
}

/** Whether the file is as the step wrote it. In a sprint's copy the project's formatter has been over it since. */
export function holdsOutput(
  { folder, journal, sprint }: PlanRun,
  { file, output }: StepState,
  orFormatted: boolean,
): boolean {
  const text = file === undefined ? undefined : readTextIfPresent(folder, file);
  if (text === undefined || output === undefined) return false;
  if (versionOf(text) === output) return true;
  if (!orFormatted || sprint === undefined) return false;
  const [now, written] = [text, journal.blobs.text(output)].map((one) =>
    one.replace(/[\s;,'"]+/g, "").replace(/\(([\w$]+)\)=>/g, "$1=>"),
  );
  return now === written;
}

const withoutLines = (failures: string): string => failures.replace(/:\d+/g, "");

export const sameFailures = (one: string, other: string): boolean => withoutLines(one) === withoutLines(other);
