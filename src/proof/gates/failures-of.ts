import { isTestFile } from "../../languages/index.js";
import { briefOutput } from "../../runners/explain-failure.js";
import type { LoadFailure } from "../../runners/runner.js";
import type { Failure } from "../judgement.js";
import { isKnownFailure } from "../suite/tests-named.js";
import { type GateRun, ranNoTest } from "./gate.js";

/** The test asks for something that the code does not offer, or the code ended the process. */
const blamesCode =
  /does not provide an export|Named export|Cannot find module|ImportError|ModuleNotFoundError|AttributeError|TypeError|before its tests/;

/** What has to be repaired for these runs to pass. */
export function failuresOf(runs: readonly GateRun[], knownFailures: readonly string[] = []): Failure[] {
  return runs.flatMap((run): Failure[] => {
    const failed = run.tests?.filter(({ status }) => status === "failed") ?? [];
    // A test that failed only through its subtests has nothing of its own to say.
    const parents = new Set(failed.map(({ suite }) => suite.join(" > ")));
    const failures = [
      ...run.loadFailures.filter(({ file }) => !knownFailures.includes(file)).map(loadFailure),
      ...failed
        .filter((test) => !isKnownFailure(test, knownFailures) && !(test.output === "" && parents.has(test.fullName)))
        .map(({ fullName, file, implicated = [], output, page }): Failure => {
          return {
            kind: "code",
            test: fullName,
            files: [...new Set([...(file ? [file] : []), ...implicated])],
            output,
            ...(page && { page }),
          };
        }),
    ];
    const explained =
      failures.length > 0 || (failed.length + run.loadFailures.length > 0 && run.outcome !== "timed_out");
    return explained ? failures : wholeGateFailure(run);
  });
}

function loadFailure({ file, output, implicated = [] }: LoadFailure): Failure {
  const inItself = implicated.every(isTestFile) && !blamesCode.test(output);
  return { kind: inItself ? "test_does_not_load" : "code", files: [...new Set([file, ...implicated])], output };
}

function wholeGateFailure(run: GateRun): Failure[] {
  const { gate, outcome, output, implicated } = run;
  if (ranNoTest(run)) return [{ kind: "test_proves_nothing", files: [], output: `${gate.command} ran no test` }];
  if (outcome === "passed") return [];
  const ending = { failed: "failed", timed_out: "did not end within the time limit", missing: "could not start" };
  const text = `${gate.command} ${ending[outcome]}\n${briefOutput(output)}`.trim();
  return [{ kind: "code", files: implicated, output: text }];
}
