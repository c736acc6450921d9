import { claimsOf } from "../../formats/builder/claims-of.js";
import { plainLine } from "../../formats/plain-text.js";
import { suggestChoice } from "../../formats/rules/suggest-choice.js";
import type { Criterion } from "../../formats/verdict.js";
import type { TestResult } from "../../runners/runner.js";
import type { ProofOptions } from "../judgement.js";
import { nearTestNames, testsNamed } from "../suite/tests-named.js";
import { belongsTo, criteriaCalled } from "./belongs-to.js";
import { type CommentedTests, criteriaOfComment } from "./read-spec-comments.js";

/** Whose each test is. A link is only a claim. */
export interface Links {
  /** In the order in which they ran. */
  tests: ReadonlyMap<Criterion, TestResult[]>;
  /** The written links that lead nowhere, each with what would mend it. */
  dangling: { criterion?: Criterion; message: string }[];
}

type Claimed = Pick<ProofOptions, "criteria" | "criteriaTests" | "contract" | "spec">;

/** A test belongs to a criterion by the builder's word, by a comment, or, if it is new, by its name. */
export function linkTests(
  claimed: Claimed,
  { tests, newTests, comments }: { tests: TestResult[]; newTests: TestResult[]; comments: CommentedTests[] },
): Links {
  const { criteria = [], criteriaTests = [], contract, spec } = claimed;
  const linked = new Map(
    criteria.map((criterion) => [
      criterion,
      new Set(newTests.filter(({ fullName }) => belongsTo(fullName, criterion))),
    ]),
  );
  const link = (criterion: Criterion, found: readonly TestResult[]) => {
    for (const test of found) linked.get(criterion)?.add(test);
  };
  for (const comment of comments) {
    for (const criterion of criteriaOfComment(comment, criteria, spec)) link(criterion, comment.tests);
  }

  const dangling: Links["dangling"] = [];
  for (const written of [...criteriaTests, ...claimsOf(contract?.document).criteriaTests]) {
    const owners = criteriaCalled(written.criterion, criteria);
    if (owners.length === 0) {
      const fix = suggestChoice(
        written.criterion,
        criteria.map(({ id }) => id),
      );
      dangling.push({
        message: `there is no criterion "${plainLine(written.criterion, 80)}" to link tests to; ${fix}`,
      });
    }
    for (const criterion of owners.filter(({ method }) => method === "test")) {
      for (const name of written.tests) {
        const found = testsNamed(name, tests);
        link(criterion, found);
        if (found.length === 0) dangling.push({ criterion, message: noSuchTest(name, tests, newTests) });
      }
    }
  }
  const inOrder = (criterion: Criterion) =>
    criterion.method === "test" ? tests.filter((test) => linked.get(criterion)?.has(test)) : [];
  return { tests: new Map(criteria.map((criterion) => [criterion, inOrder(criterion)])), dangling };
}

/** A builder most likely means a test that it added. */
function noSuchTest(name: string, tests: TestResult[], newTests: TestResult[]): string {
  const near = [...nearTestNames(name, newTests, 2), ...nearTestNames(name, tests)];
  const candidates = [...new Set([...near, ...newTests.map(({ fullName }) => fullName)])].slice(0, 3);
  const hint = candidates.map((candidate) => `"${plainLine(candidate, 120)}"`).join(" or ");
  return `no test that ran is named "${plainLine(name, 120)}"${hint && ` (did you mean ${hint}?)`}`;
}
