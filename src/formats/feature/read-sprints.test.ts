import fc from "fast-check";
import { expect, test } from "vitest";
import { readSprints } from "./read-sprints.js";

const declared = ["FR-001", "FR-002", "FR-003"];
const read = (...lines: string[]) => readSprints(`# Plan\n\n## Sprints\n\n${lines.join("\n")}\n`, declared);

test("a line gives a subject, requirements and what comes first", () => {
  const lines = [
    "1. **Remind after 3 days: by mail**: FR-1 to",
    "   FR-2",
    "   - A note on FR-3, after lunch.",
    "2) List the shelf (FR-003); after sprint 1.",
    "3. Keep layers apart: FR-003; after none",
    "## Risks\n4. Not a sprint",
  ];
  expect(read(...lines)).toEqual({
    sprints: [
      { subject: "Remind after 3 days: by mail", takes: ["FR1", "FR2"], after: undefined },
      { subject: "List the shelf", takes: ["FR3"], after: [0] },
      { subject: "Keep layers apart", takes: ["FR3"], after: [] },
    ],
  });
});

test("an example in a fence is no section", () => {
  expect(readSprints("# Plan\n\n```\n## Sprints\n1. A: FR-001\n```\n", declared)).toBeUndefined();
});

test.each([
  [["1. A: FR-001, FR-002"], "no sprint takes FR-003"],
  [["1. A: FR-001, FR-002; after 2", "2. B: FR-003; after 1"], "depends on itself"],
  [["1. A: FR-001, FR-002, FR-003; after 4"], "sprint 4, which does not exist"],
  [["1. Set up", "2. B: FR-001, FR-002, FR-003"], "sprint 1 takes no requirement"],
  [["1. FR-001, FR-002, FR-003"], "has no subject"],
  [["1. A: FR-001, FR-002", "2. B: FR-003; after FR-001"], "must list sprints' numbers"],
])("%j is sent back", (lines, fault) => {
  expect(read(...lines)).toEqual({ faults: [expect.stringContaining(fault)] });
});

test("any text gives faults, or sprints that take every requirement and need only each other", () => {
  const piece = fc.constantFrom("\n1. A", "\n2. B", ": FR-001 to FR-003", "; after ", "1", "2", ", ", "\n  ", "`");
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const result = read(pieces.join(""));
    if ("faults" in result) return result.faults.length > 0;
    expect(result.sprints.flatMap(({ takes }) => takes)).toEqual(expect.arrayContaining(["FR1", "FR2", "FR3"]));
    for (const place of result.sprints.flatMap(({ after = [] }) => after)) expect(result.sprints[place]).toBeDefined();
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
