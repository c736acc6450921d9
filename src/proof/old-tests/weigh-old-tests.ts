import { claimsOf } from "../../formats/builder/claims-of.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Evidence, OldTest } from "../evidence.js";
import { isKnownFailure } from "../gates/is-known-failure.js";
import { isFailedAssertion, testsOf } from "../suite/test-results.js";

export interface OldTestFindings {
  /** They do not pass as written, and nobody said so. */
  broken: OldTest[];
  declared: (OldTest & { reason: string })[];
  /** They would pass, but the change removed or skipped them. */
  dropped: OldTest[];
  /** They pass, but could be run only under the change's test settings or helpers. */
  unproven: OldTest[];
  /** They pass on what they import now, while what they imported before is still there and gives a wrong answer. */
  redirected: OldTest[];
}

export function weighOldTests(evidence: Evidence): OldTestFindings {
  const { oldTests = [], rules, runs, contract, testsChanged = [], allowTestChanges } = evidence;
  const declarations = [...testsChanged, ...(contract ? claimsOf(contract.document).testsChanged : [])];
  const judged = new Set(testsOf(runs));
  const findings: OldTestFindings = { broken: [], declared: [], dropped: [], unproven: [], redirected: [] };
  for (const old of oldTests) {
    const { test, asWritten, now } = old;
    const leftToLaterSprint = test.status === "failed" && test.file && now?.status === "failed" && !judged.has(now);
    if (test.status === "skipped" || isKnownFailure(test, rules.knownFailures) || leftToLaterSprint) continue;
    if (asWritten?.status === "passed") {
      if (!now || now.status === "skipped") findings.dropped.push(old);
    } else if (old.followsImports) {
      if (isFailedAssertion(asWritten)) findings.redirected.push(old);
    } else if (old.needsNewHarness && now?.status === "passed") {
      findings.unproven.push(old);
    } else {
      const names = [test.name, test.fullName, test.file, [test.file, ...test.suite, test.name].join("::")];
      const spelt = new Set(names.map((name) => name && plainLine(name)));
      const declaration = declarations.find((one) => spelt.has(plainLine(one.test).replace(/^\.\/|^"(.*)"$/, "$1")));
      const reason = declaration?.reason ?? (allowTestChanges ? "--allow-test-changes" : undefined);
      if (reason === undefined) findings.broken.push(old);
      else findings.declared.push({ ...old, reason });
    }
  }
  return findings;
}

/** What an old test did on the new code. */
export function outcomeAsWritten({ asWritten, loadFailure }: OldTest): string {
  if (asWritten?.status === "failed") return `fails: ${asWritten.output}`;
  if (loadFailure) return `does not load: ${loadFailure.output}`;
  return asWritten ? "is skipped" : "does not run";
}
