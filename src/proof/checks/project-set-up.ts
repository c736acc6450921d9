import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { suiteRunsOf, testsOf } from "../gates/gate.js";
import { conclude, type ProofCheck } from "./check.js";
import { gateFailures } from "./gates-pass.js";

/** A project's first commit sets the rules for all others, so what is elsewhere a concern fails it. */
export const projectSetUp: ProofCheck = {
  judge: judgeSetUp,
  blame: (evidence) => listFaults(evidence).map((output) => ({ kind: "code", files: [], output })),
};

function judgeSetUp(evidence: Evidence): Check | undefined {
  if (!evidence.setUp) return undefined;
  const faults = listFaults(evidence);
  if (faults.length === 0 && gateFailures(evidence).length > 0) return undefined;
  const reach = evidence.runs.some(({ reachedServer }) => reachedServer)
    ? ", and they connected to a server that they started"
    : "";
  return conclude("project_set_up", {
    faults,
    otherwise: `a clean clone has a README, installs what is locked and has tests that pass${reach}`,
  });
}

function listFaults(evidence: Evidence): string[] {
  const { setUp, files, unlocked = [] } = evidence;
  if (!setUp) return [];
  const hasReadme = [...files].some((file) => /^readme(\.\w+)?$/i.test(file));
  return [
    ...(hasReadme ? [] : ["There is no README. Write how a clean clone is installed, started and tested."]),
    ...unlocked.map(
      (folder) =>
        `The dependencies in ${folder === "." ? "the project" : folder} are not locked. Install them with the package manager, and keep its lockfile. A requirements.txt pins each with ==.`,
    ),
    ...(gateFailures(evidence).length > 0 ? [] : faultsOfTests(evidence)),
  ];
}

function faultsOfTests({ setUp, runs }: Evidence): string[] {
  const suites = suiteRunsOf(runs);
  const silent = suites.filter(({ tests }) => !tests?.some(({ status }) => status === "passed"));
  if (silent.length > 0)
    return silent.map(
      ({ gate }) => `\`${gate.command}\` showed no test that passed. Call a usual test runner directly, with a test.`,
    );
  if (testsOf(runs).length === 0) return ["No test ran. Add one, and the usual command that runs it."];
  return setUp?.serves && suites.every(({ reachedServer }) => reachedServer === false)
    ? ["No test connected to the running application. Have one start it on a port, and make a real HTTP request."]
    : [];
}

/** Only an environment's own network shows what the tests connected to. */
export function listUnseenReach({ setUp, runs }: Evidence): string[] {
  const isUnseen = setUp?.serves && suiteRunsOf(runs).every(({ reachedServer }) => reachedServer === undefined);
  return isUnseen
    ? ["whether a test reaches the running application can be seen only on the sandbox's own network"]
    : [];
}
