import type { Criterion, CriterionResult } from "../../formats/verdict.js";
import { runnerNamed } from "../../runners/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Evidence } from "../evidence.js";
import { describeTest, testRunOf } from "../gates/gate.js";
import { listUpgrades } from "../old-code/list-upgrades.js";
import { belongsTo } from "./belongs-to.js";

export interface JudgedCriterion {
  criterion: Criterion;
  result: CriterionResult;
  /** Old and new cannot be told apart, which is no fault of the change. */
  cannotProve?: boolean;
  /** It is held by a test that already passed on the base. A sprint is asked for more, so there this is never set. */
  heldBefore?: boolean;
}

type Finding = Pick<CriterionResult, "state" | "evidence" | "metEarlier"> & Pick<JudgedCriterion, "cannotProve">;

export function judgeCriteria(evidence: Evidence): JudgedCriterion[] {
  return (evidence.criteria ?? []).map((criterion) => {
    const tests = evidence.links.tests.get(criterion) ?? [];
    const { cannotProve, ...finding } =
      criterion.method === "test" ? byTests(criterion, tests, evidence) : byGate(criterion, evidence);
    const { id, source, text } = criterion;
    const trials = tests.map((test) => ({
      test: test.fullName,
      file: test.file,
      before: evidence.onOldCode.get(test),
      after: test.status,
      ...(test.view && { views: { before: evidence.oldViews?.get(test), after: test.view } }),
    }));
    // A link to no criterion may have been meant for one that has no test.
    const dangling = evidence.links.dangling.filter(
      (link) => link.criterion === criterion || (!link.criterion && criterion.method === "test" && tests.length === 0),
    );
    const notes = dangling.slice(0, 3).map(({ message }) => message);
    const said = finding.state === "untested" ? [...notes, finding.evidence] : [finding.evidence, ...notes];
    const result = {
      id,
      ...(source && { source }),
      text,
      tests: trials.map(({ test }) => test),
      trials,
      ...finding,
      evidence: said.join("; "),
    };
    const isOld = (test: TestResult) => test.status === "passed" && !evidence.newTests.includes(test);
    const heldBefore = !evidence.sprint && result.state === "held" && tests.some(isOld);
    return { criterion, cannotProve, heldBefore, result };
  });
}

function byGate({ method }: Criterion, { runs }: Evidence): Finding {
  if (method === "manual") return { state: "untested", evidence: "it is left to a person to check" };
  const name = method === "suite" ? "test" : method;
  const own = runs.filter(({ gate }) => gate.name === name);
  const run = own.find(({ outcome }) => outcome !== "passed") ?? own[0];
  if (!run) return { state: "untested", evidence: `no ${name} gate ran; set one under \`gates\` in specproof.yaml` };
  return run.outcome === "passed"
    ? { state: "held", evidence: `\`${run.gate.command}\` passes` }
    : { state: "failed", evidence: `\`${run.gate.command}\` fails` };
}

function byTests(criterion: Criterion, tests: TestResult[], evidence: Evidence): Finding {
  const failed = tests.find(({ status }) => status === "failed");
  if (failed) return { state: "failed", evidence: `${describeTest(failed)} fails` };
  const passing = tests.filter(({ status }) => status === "passed");
  const passed = passing.filter(({ through }) => !criterion.needsBrowser || through === "page");
  if (passing[0] && passed.length === 0) {
    const why = `only a browser test proves it, and ${describeTest(passing[0])} opens no page`;
    return { state: "untested", evidence: `${why}; link a Playwright test to it` };
  }
  const proving = passed.find((test) => evidence.onOldCode.get(test) === "fails");
  if (proving && evidence.metEarlier?.has(proving)) {
    const said = `an earlier sprint met it: ${describeTest(proving)} passes, and fails on the code that the spec started from`;
    return { state: "proven", metEarlier: true, evidence: said };
  }
  if (proving) return { state: "proven", evidence: `${describeTest(proving)} passes, and fails on the old code` };
  for (const test of passed) {
    const why = whyUnprovable(test, evidence);
    if (why)
      return {
        state: "held",
        cannotProve: true,
        evidence: `cannot prove it: ${describeTest(test)} passes, but ${why}`,
      };
  }
  const first = passed.find((test) => evidence.onOldCode.has(test)) ?? passed[0];
  if (first) return { state: "held", evidence: `${describeTest(first)} passes, but ${whyHeld(first, evidence)}` };
  const kind = criterion.needsBrowser ? "only a browser test (Playwright) proves it: " : "";
  return { state: "untested", evidence: kind + whyUntested(criterion, tests, evidence) };
}

function whyUnprovable(test: TestResult, { onOldCode, criteriaChanges }: Evidence): string | undefined {
  const result = onOldCode.get(test);
  if (result === "in_source")
    return "it shares a file with the code, so the old code cannot run it; move it to a test file";
  if (result === "does_not_compile") return "on the old code it does not even compile, so it never ran there";
  if (result === "does_not_start")
    return "the old code does not build, or its server does not start or answer, so it never met the old page; keep the build's settings working on the old code, and have the tests wait for an address that it serves too";
  if (result !== "passes_on_upgrades") return undefined;
  return `so does the old code with the upgraded ${listUpgrades(criteriaChanges).slice(0, 3).join(", ")}`;
}

function whyHeld(test: TestResult, { onOldCode, newTests }: Evidence): string {
  switch (onOldCode.get(test)) {
    case "passes":
      return "it also passes on the old code, with the new names declared but empty; assert a result that only the change gives";
    case "asserts_nothing":
      return "on the old code it only trips over a name that is declared but empty; assert a result that only the change gives";
    case "does_not_run":
      return "it does not run on the old code; call the new code inside the test, not while its file loads";
    default:
      return newTests.includes(test)
        ? "it was not tried on the old code, because other tests fail"
        : "it passed before the change too; add a test, a row or an assertion that only the change satisfies";
  }
}

function whyUntested(criterion: Criterion, tests: TestResult[], { runs }: Evidence): string {
  const [skipped] = tests;
  if (skipped) return `${describeTest(skipped)} is skipped; make it run`;
  const run = testRunOf(runs);
  if (run && !run.tests && run.outcome === "passed") {
    return `\`${run.gate.command}\` gives no per-test results; name its JUnit file under \`gates\` in specproof.yaml`;
  }
  if (criterion.id === criterion.source)
    return `no test is linked to it; write the comment \`spec: ${criterion.id}\` above one`;
  const ids = criterion.testIds[0] ?? [criterion.id];
  const identifier = `test_${ids.join("_").replace(/\W+/g, "_").toLowerCase()}_…`;
  const name = runnerNamed(run?.gate.runner)?.namesAreIdentifiers ? identifier : `"${ids.join("/")} …"`;
  const old = run?.tests?.find((test) => belongsTo(test.fullName, criterion));
  const note = old ? ` (${describeTest(old)} passed before the change, so it does not count)` : "";
  return `no new test of it ran${note}; link one to it, as by the comment \`spec: ${criterion.id}\` above it, or add a test named ${name}`;
}

/** The criteria that fail the change, those that are only a concern, and those of features that the base had finished. */
export function weighCriteria(
  judged: readonly JudgedCriterion[],
): Record<"faults" | "concerns" | "finished", JudgedCriterion[]> {
  const backedFeatures = new Set(
    judged
      .filter(({ result, cannotProve }) => result.state === "proven" || cannotProve)
      .map(({ criterion }) => criterion.feature),
  );
  const open = judged.filter(({ criterion, result: { state } }) => {
    const holdingIsEnough = criterion.method !== "test" || criterion.preservesBehaviour;
    return state !== "proven" && !(state === "held" && holdingIsEnough);
  });
  const isFault = ({ criterion, result: { state } }: JudgedCriterion): boolean => {
    if (!criterion.mustHave) return false;
    if (state === "held") return !backedFeatures.has(criterion.feature);
    return state === "failed" || criterion.method === "test";
  };
  const unfinished = new Set(
    open
      .filter(({ criterion, heldBefore }) => !heldBefore && criterion.method !== "manual")
      .map(({ criterion }) => criterion.feature),
  );
  const finished = open.filter(
    ({ criterion, heldBefore }) =>
      heldBefore && !unfinished.has(criterion.feature) && !backedFeatures.has(criterion.feature),
  );
  const others = open.filter((one) => !finished.includes(one));
  return { faults: others.filter(isFault), concerns: others.filter((one) => !isFault(one)), finished };
}
