import { expect, test } from "vitest";
import { accept } from "../reading.js";
import { draftSpec } from "../spec/draft-spec.js";
import { sprintCriteria } from "../spec/list-criteria.js";
import { readSpec } from "../spec/read-spec.js";
import { draftContracts } from "../sprint/draft-contracts.js";
import { readSprintContract } from "../sprint/read-sprint-contract.js";
import { draftFeatures } from "./draft-features.js";
import { readFeatureSpec } from "./read-feature-spec.js";

function sprintsOf(markdown: string, request?: string) {
  const source = readFeatureSpec(markdown, "spec.md");
  const { features } = draftFeatures(source, "spec.md", request);
  const head = { specId: "spec-20260301-fees", title: "Fees", description: "Fees.", now: new Date() };
  const draft = draftSpec({ ...head, mode: "brownfield", features, nonFunctionalRequirements: source.nonFunctional });
  const spec = accept(readSpec(JSON.stringify(draft), "spec.json"));
  return draftContracts(spec).map(({ document }) => {
    const reading = readSprintContract(JSON.stringify(document), "contract.json");
    expect(reading.diagnostics).toEqual([]);
    const contract = accept(reading);
    return { ...contract, criteria: sprintCriteria(spec, contract) };
  });
}

const small = `# Feature Specification: Cap late fees

## Requirements

- **FR-001**: \`fee(days)\` never exceeds 20.
- **FR-002**: A notice says when the limit was reached.
- **FR-003**: The README describes how \`fee(days)\` is limited.
- **FR-004**: Short loans cost what they did. (preserves behaviour)

## Scenarios

- FR-001: When \`fee(30)\` is called, then it returns 20.
- FR-003: Given the docs, when they are read, then they name the limit.
- FR-004: When \`fee(3)\` is called, then it returns 6.

## Non-functional requirements

- **NFR-001**: All existing tests keep passing.
`;

test("one request is one sprint, which has its words and knows how each criterion is judged", () => {
  const request = "cap fees:\n\n    fee(30) === 20";
  const [sprint, ...others] = sprintsOf(small, request);
  expect(others).toEqual([]);
  expect(sprint).toMatchObject({ title: "Cap late fees", preservesBehaviour: false });
  expect(sprint.description).toContain(request);
  expect(sprint.criteria.map(({ method, preservesBehaviour }) => [method, preservesBehaviour])).toEqual([
    ["test", undefined],
    ["manual", undefined],
    ["test", true],
    ["test", undefined],
    ["suite", undefined],
  ]);
  expect(sprint.criteria[1].text).toBe("Given the docs, when they are read, then they name the limit.");
});

test("docs join the sprint of the code that they describe", () => {
  const sprints = sprintsOf(small);
  expect(sprints).toHaveLength(3);
  expect(sprints[0].criteria.map(({ method }) => method)).toEqual(["test", "manual"]);
  expect(sprints.map(({ preservesBehaviour }) => preservesBehaviour)).toEqual([false, false, true]);
});

test("stories divide one request", () => {
  const stories = "\n## Story 1: Cap fees\n\nFR-001, FR-003 and FR-004.\n\n## Story 2: Tell the reader\n\nFR-002.\n";
  const sprints = sprintsOf(small + stories, "cap fees");
  expect(sprints.map(({ title }) => title)).toEqual(["Cap fees", "Tell the reader"]);
  expect(sprints.map(({ criteria }) => criteria.filter(({ id }) => id.startsWith("feat")).length)).toEqual([3, 1]);
});

test("a title is never cut off", () => {
  const long = "A reader who returns a book after its due date is charged two a day, up to the price of the book";
  expect(sprintsOf(`- **FR-001**: ${long}. Staff are exempt.\n`)[0].title).toBe(long);
});
