import { expect, test } from "vitest";
import { marksOf, unmarked } from "../spec/criterion-marks.js";
import { readForeignSpec } from "./read-foreign-spec.js";

function read(tool, text) {
  const { features, diagnostics } = readForeignSpec(tool, [{ file: "spec.md", text }]);
  const criteria = features.flatMap((feature) => feature.criteria);
  return {
    ids: criteria.map((one) => marksOf(one).source),
    words: criteria.map(unmarked),
    said: diagnostics.map(({ message }) => message).join("\n"),
  };
}

const [lends, refuses] = ["WHEN asked THEN the desk SHALL lend", "IF late THEN the desk SHALL refuse"];
const requirement = (id, ...lines) => `### Requirement ${id}\n\n#### Acceptance Criteria\n\n${lines.join("\n")}\n\n`;

test.each([
  ["1. ", "2. "],
  ["1\\. ", "2\\. "],
  ["1. ", "2."],
  ["1) ", "2) "],
  ["(1) ", "(2) "],
  ["1: ", "2: "],
  ["**1.** ", "**2.** "],
  ["1.1 ", "1.2"],
  ["- ", "- "],
])("Kiro's rules numbered %j and %j stay apart", (first, second) => {
  expect(read("kiro", requirement(1, first + lends, second + refuses))).toEqual({
    ids: ["1.1", "1.2"],
    words: [lends, refuses],
    said: "",
  });
});

test("a number that starts a wrapped line starts no rule", () => {
  const { words } = read("kiro", requirement(1, "1. WHEN it answers", "   404: the desk SHALL wait"));
  expect(words).toEqual(["WHEN it answers 404: the desk SHALL wait"]);
});

test("a letter is part of a requirement's or a rule's number", () => {
  const text = requirement(1, `1. ${lends}`, `1a. ${refuses}`) + requirement("1a", `1. ${refuses}`);
  expect(read("kiro", text)).toMatchObject({ ids: ["1.1", "1.1a", "1a.1"], said: "" });
});

const scenario = (then) => `#### Scenario: Late\n- **WHEN** late\n- **THEN** ${then}\n\n`;

test.each([
  ["kiro", requirement(1, `1. ${lends}`, `1. ${refuses}`, `2. ${lends} again`), ["1.1", "1.3", "1.2"]],
  ["kiro", requirement(1, `1. ${lends}`) + requirement(1, `1. ${refuses}`), ["1.1", "1.2"]],
  ["openspec", `### Requirement: Loan\n\n${scenario("no")}${scenario("a fee")}`, ["Loan / Late", "Loan / Late [2]"]],
  [
    "spec-kit",
    "## Requirements\n\n- **FR-001**: It MUST lend.\n- **FR-001**: It MUST refuse.\n",
    ["FR-001", "FR-001b"],
  ],
])("in %s, a repeated id is told, and changes no other (%#)", (tool, text, ids) => {
  expect(read(tool, text)).toMatchObject({ ids, said: expect.stringContaining(`known as ${ids[1]}`) });
});
