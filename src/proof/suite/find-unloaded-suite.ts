import { isTestFile } from "../../languages/index.js";
import { briefOutput } from "../../runners/explain-failure.js";
import { runnerNamed } from "../../runners/index.js";
import { type GateRun, type Rules, suiteRunsOf } from "../gates/gate.js";

const loadError =
  /Cannot find (module|package)|ERR_MODULE_NOT_FOUND|Exception during run|\b(Import|ModuleNotFound|Syntax)Error\b/;
const maxShown = 3;

/** The runner's own words, for each suite that has tests of which none loads. Known failures are left aside. */
export function findUnloadedSuite(
  runs: readonly GateRun[],
  { knownFailures }: Pick<Rules, "knownFailures">,
): string | undefined {
  const unloaded = suiteRunsOf(runs).flatMap((run) => whyUnloaded(run, knownFailures) ?? []);
  return unloaded.join("\n") || undefined;
}

function whyUnloaded(run: GateRun, knownFailures: readonly string[]): string | undefined {
  if (run.outcome !== "failed" || run.tests?.some(({ status }) => status !== "skipped")) return undefined;
  const unknown = run.loadFailures.filter(({ file }) => !knownFailures.includes(file));
  if (run.loadFailures.length === 0) {
    // Mocha stops at the first file that does not load, and pytest at a conftest.py, before either reports anything.
    const stopped = run.gate.runner !== undefined && !run.tests?.length && loadError.test(run.output);
    return stopped && run.implicated.length > 0 ? briefOutput(run.output) : undefined;
  }
  if (unknown.every(({ file }) => runnerNamed(run.gate.runner)?.buildsUntestedCode && !isTestFile(file)))
    return undefined;
  const firstWith = new Map(unknown.toReversed().map(({ file, output }) => [output, file]));
  return [...firstWith]
    .slice(-maxShown)
    .map(([output, file]) => `${file}: ${output}`)
    .join("\n");
}
