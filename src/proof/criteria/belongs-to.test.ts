import { expect, test } from "vitest";
import { belongsTo } from "./belongs-to.js";

test.each([
  ["feat-1/AC2 rounds", ["feat-1", "AC2"], true],
  ["test_feat_1_ac2_rounds", ["feat-1", "AC2"], true],
  ["TestFeat1AC2Rounds", ["feat-1", "AC2"], true],
  ["test_feat1ac2", ["feat-1", "AC2"], true],
  ["Feat 1 > ac-2: rounds", ["feat-1", "AC2"], true],
  ["TestUserAuth > test_ac1", ["user-auth", "AC1"], true],
  ["test_fr_1", ["FR-001"], true],
  ["feat-10/AC2", ["feat-1", "AC2"], false],
  ["feat-1/AC21", ["feat-1", "AC2"], false],
  ["defeat-1/AC2", ["feat-1", "AC2"], false],
  ["AC2 alone", ["feat-1", "AC2"], false],
  ["NFR1", ["FR1"], false],
  ["FR-009a", ["FR-009"], false],
  ["sc-13", ["sc-1-3"], false],
  ["anything", ["--"], false],
  ["anything", [], false],
])("%s against %j is %s", (name, ids, expected) => {
  expect(belongsTo(name, { testIds: [ids] })).toBe(expected);
});
