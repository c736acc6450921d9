import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { placeOf } from "../../environment/environment.js";
import { runsApart } from "../../environment/shared-network.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import { isForPlaywright, playwright } from "../../runners/playwright.js";
import { type GateRun, isFailedAssertion, loadFailuresOf, type Rules, testsOf } from "../gates/gate.js";
import type { Subject } from "../stages.js";
import { type Filling, isCompiled, listFillings, listOldSources, type OldCode, withOldCopy } from "./old-copy.js";

/** Runs of the changed test files on the old code, begun before the change's own run has said which tests matter. */
export interface HeadStart {
  /** The run that answers this question, if there is one and its suite ends within `seconds`. */
  take(question: Question, seconds: number): Promise<GateRun[] | undefined>;
  stop(): Promise<void>;
}

interface Question extends Pick<OldCode, "sources"> {
  rules: Rules;
  base: string;
  testFiles: readonly (string | undefined)[];
  filling: Filling;
}

export function beginHeadStart(subject: Subject, rules: Rules): HeadStart {
  const { root, base, tree, changes, criteriaBase = base, failFast } = subject;
  const sources = listOldSources(changes, new Set());
  // Browser tests get a limit that only their run on the change can tell.
  const hasBrowser = rules.gates.some(({ runner }) => runner === playwright.name);
  const mayDrive = (text: string): boolean =>
    text.includes("playwright") || (hasBrowser && isForPlaywright(text) !== false);
  const only = changes.flatMap(({ file, status, after = "" }) =>
    status !== "deleted" && isTestFile(file) && languageOf(file) && !mayDrive(after) ? file : [],
  );
  const answers = new Map<Filling, GateRun[]>();
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(subject.signal ? [subject.signal] : [])]);
  let testsBegan = Number.POSITIVE_INFINITY;
  const onGate = (command: string): void => {
    if (rules.gates.some((gate) => gate.name === "test" && gate.command === command)) testsBegan = performance.now();
  };

  async function run(): Promise<void> {
    const isWanted = !failFast && !subject.setUp && criteriaBase === base && sources.length > 0 && only.length > 0;
    if (!isWanted || availableParallelism() < 2 || !runsApart(await placeOf({ ...subject, folder: root }))) return;
    await withOldCopy({ ...subject, rules, signal, onGate }, { tree, changes, sources }, async (copy, fill) => {
      for (const filling of await listFillings(only, sources)) {
        await fill(filling);
        const runs = await copy.run({ only });
        testsBegan = Number.POSITIVE_INFINITY;
        if (runs.some(({ outcome }) => outcome === "timed_out")) return;
        answers.set(filling, runs);
        const crashed = testsOf(runs).filter((test) => test.status === "failed" && !isFailedAssertion(test));
        if (loadFailuresOf(runs).length === 0 && (isCompiled(only) || crashed.length === 0)) return;
      }
    });
  }
  let hasEnded = false;
  // Whatever goes wrong here goes wrong again in the run that takes its place, and is told there.
  const ended = Promise.allSettled([run()]).then(() => {
    hasEnded = true;
  });

  async function stop(): Promise<void> {
    ending.abort();
    await ended;
  }

  async function take({ testFiles, filling, ...asked }: Question, seconds: number): Promise<GateRun[] | undefined> {
    const isCovered = testFiles.every((file) => file !== undefined && only.includes(file));
    if (!isCovered || keyOf(asked) !== keyOf({ rules, base, sources })) return undefined;
    while (!answers.has(filling) && !hasEnded && performance.now() - testsBegan < seconds * 1000) await sleep(20);
    return answers.get(filling);
  }
  return { take, stop };
}

function keyOf({ rules: { gates, needs, setup }, base, sources }: Omit<Question, "testFiles" | "filling">): string {
  return JSON.stringify([gates, needs, setup, base, sources.map(({ file }) => file)]);
}
