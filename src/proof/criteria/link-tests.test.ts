import { expect, test } from "vitest";
import { criterion, judgeChange, nodeTests } from "../../../test/kit/judge-change.js";
import { criteriaOfComment } from "./read-spec-comments.js";

const imports = 'import { round } from "../round.js";';
const down = "assert.equal(round(1.2), 1);";
const up = "assert.equal(round(1.8), 2);";
const base = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "round.js": "export const round = (n) => Math.floor(n);\n",
  "test/round.test.js": nodeTests(imports, { rounds: down, "keeps zero": "assert.equal(round(0), 0);" }),
  "test/other.test.js": nodeTests(imports, { untouched: down }),
};

test("tests are linked by the builder's word, a contract or a comment, and an edited old test can prove", async () => {
  const edited = nodeTests(imports, { rounds: down + up, "keeps zero": "assert.equal(round(0), 0);", "goes up": up });
  const { states, criteria, evidence } = await judgeChange(
    base,
    {
      "round.js": "export const round = (n) => Math.round(n);\n",
      "test/round.test.js": edited.replace('test("goes up', '// spec: feat-1/AC4\ntest("goes up'),
    },
    {
      criteria: [1, 2, 3, 4, 5].map((number) => criterion(number)),
      criteriaTests: [
        { criterion: "feat-1/AC1", tests: ["test/round.test.js::rounds"] },
        { criterion: "AC2", tests: ["keeps zero"] },
        { criterion: "feat-1/AC5", tests: ["go up"] },
        { criterion: "feat-7/AC1", tests: ["rounds"] },
      ],
      contract: { document: { criteria_tests: [{ criterion: "feat-1/AC3", tests: ["untouched"] }] }, stages: [] },
    },
  );
  expect(states).toEqual(["proven", "held", "held", "proven", "untested"]);
  expect(criteria[2]?.evidence).toContain("passed before the change too");
  expect(criteria[4]?.evidence).toContain('no test that ran is named "go up" (did you mean "goes up"');
  expect(evidence).toContain('there is no criterion "feat-7/AC1"');
});

test.each([
  ["feat-1/AC1, feat-1 AC2 and more words AC3", true, [1, 2]],
  ["FR-3", true, [3]],
  ["feat-1/AC1 feat-1/AC2", false, [2]],
  ["checkout feat-1/AC1", false, [1]],
  ["spec-20261225-checkout#feat-1/AC1", false, [1]],
  ["003-checkout/FR-003", false, [3]],
  ["billing feat-1/AC2", true, []],
  ["feat-9/AC1, feat-1/AC2", true, [2]],
  ["see the manual", true, []],
])("the comment `spec: %s`, new: %s, means criteria %j", (text, isNew, numbers) => {
  const criteria = [criterion(1), criterion(2), criterion(3, { text: "It rounds (FR-003)." })];
  const found = criteriaOfComment({ text, isNew }, criteria, {
    id: "spec-20261225-checkout",
    sharedIds: ["feat-1/AC1"],
  });
  expect(found.map(({ id }) => id)).toEqual(numbers.map((number) => `feat-1/AC${number}`));
});
