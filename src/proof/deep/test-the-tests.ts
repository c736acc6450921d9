import { listSome } from "../../formats/figures.js";
import { type Splice, withTree } from "../../languages/grammar.js";
import { isCode, isTestFile, languageOf } from "../../languages/index.js";
import { revisionFiles } from "../../workspace/project-files.js";
import { filesOf, testsOf } from "../gates/gate.js";
import type { Tried } from "../stages.js";
import { type ChangedFunction, listFunctions, listSources } from "./changed-code.js";
import { type Experiment, experiment, noExperiment, notTried } from "./experiment.js";
import { findFittedCode, type Suspicion } from "./fitted-code.js";
import { findWeakTests, hintsIn } from "./weak-tests.js";

export interface DeepEvidence extends Experiment {
  fitted: Suspicion[];
  weakTests: Suspicion[];
}

const mostTestFilesRead = 40;

/** Finds out which added lines the tests execute, and whether they notice when those lines are wrong. */
export async function testTheTests(subject: Tried): Promise<DeepEvidence> {
  const { root, tree, changes, allRuns: runs, addedTests, onOldCode } = subject;
  const idleTests = addedTests.filter((test) => test.status === "passed" && onOldCode.get(test) !== "fails");
  const suite = filesOf(testsOf(runs));
  const sources = await listSources(changes, new Set(suite));
  const changedTests = changes.filter(({ file, after }) => after !== undefined && isTestFile(file));
  const weakTests = await findWeakTests(changedTests, idleTests, sources);

  const near = changedTests.map(({ file }) => file).filter((file) => suite?.includes(file));
  const read = sources.length === 0 ? [] : [...new Set([...near, ...(suite ?? [])])].slice(0, mostTestFilesRead);
  const files = await revisionFiles(root, tree);
  const testText = (await Promise.all(read.map((file) => files.read(file).catch(() => "")))).join("\n");
  // Where a test shows the change, it is meant to behave otherwise, and a branch that is not taken is no surprise.
  const isShown = [...onOldCode.values()].includes("fails");
  const hints = hintsIn(changedTests);
  const functions: ChangedFunction[] = [];
  const fitted: Suspicion[] = [];
  const preambles = new Map<string, Splice | undefined>();
  for (const source of sources) {
    await withTree(source.grammar, source.file, source.text, (root) => {
      functions.push(...listFunctions(isShown ? { ...source, branches: [] } : source, root, hints));
      fitted.push(...findFittedCode(source, root, testText));
      preambles.set(source.file, source.grammar.beforeProbes?.(root));
    });
  }

  const found = functions.length > 0 ? await experiment(subject, { sources, functions, preambles }) : noExperiment();
  const unexamined = [...listUnread(changes, functions), ...found.unexamined];
  return { ...found, unexamined, fitted, weakTests };
}

function listUnread(changes: Tried["changes"], functions: readonly ChangedFunction[]): string[] {
  const code = changes.filter(({ file, status }) => status !== "deleted" && isCode(file) && !isTestFile(file));
  const foreign = code.filter(({ file }) => !languageOf(file)?.grammar).map(({ file }) => file);
  const isIdle = functions.length === 0 && code.length > foreign.length;
  return [
    ...(foreign.length > 0 ? [`${notTried} ${listSome(foreign)}: deep proof does not know the language`] : []),
    ...(isIdle ? [`${notTried} the change: it adds no line to a function that deep proof looks at`] : []),
  ];
}
