import { expect, test } from "vitest";
import { accept } from "../reading.js";
import { draftSpec } from "../spec/draft-spec.js";
import { sprintCriteria } from "../spec/list-criteria.js";
import { readSpec } from "../spec/read-spec.js";
import { draftContracts } from "../sprint/draft-contracts.js";
import { readSprintContract } from "../sprint/read-sprint-contract.js";
import { draftFeatures } from "./draft-features.js";
import { readFeatureSpec } from "./read-feature-spec.js";
import type { PlannedSprint } from "./read-sprints.js";

function sprintsOf(markdown: string, request?: string, sprints?: PlannedSprint[]) {
  const source = readFeatureSpec(markdown, "spec.md");
  const { features } = draftFeatures(source, "spec.md", { request, sprints });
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

const needsOf = (sprints) => sprints.map(({ dependsOn }) => dependsOn.map((id) => Number(id.at(-1))));

test("a feature that states no order follows the one before, whatever its words", () => {
  expect(needsOf(sprintsOf("- FR-1: A.\n- FR-2: B.\n- FR-3: C. (depends on FR-1)"))).toEqual([[], [1], [1]]);
  expect(needsOf(sprintsOf("- FR-1: A. (depends on FR-2)\n- FR-2: B.\n- FR-3: C."))).toEqual([[2], [], [2]]);
});

test("the plan's sprints are the features, and a rule that several take binds each", () => {
  const sprints = sprintsOf(small, "cap fees", [
    { subject: "Cap the fee", takes: ["FR1", "FR4"] },
    { subject: "Tell the reader", takes: ["FR2", "FR4"] },
    { subject: "Describe the cap", takes: ["FR3"], after: [] },
  ]);
  expect(sprints.map(({ title }) => title)).toEqual(["Cap the fee", "Tell the reader", "Describe the cap"]);
  expect(needsOf(sprints)).toEqual([[], [1], []]);
  expect(sprints[0].criteria[1].text).toBe("Short loans cost what they did. (FR-004)");
  expect(sprints[1].criteria[0].text).toContain("`fee(3)`");
});

test("the contract keeps the kind of test that a requirement or its scenario is marked with", () => {
  const requirements =
    "- FR-1: The page shows the fee. (verify: playwright)\n- FR-2: `GET /fee` gives it. (verify: api-check)";
  const scenarios =
    "- FR-1: When it opens, then 6 is shown.\n- FR-1: When 3 is formatted, then it is 3.00. (verify: unit-test)";
  const [sprint] = sprintsOf(`${requirements}\n\n## Scenarios\n\n${scenarios}`, "show fees");
  const methods = sprint.successCriteria.map(({ verificationMethod }) => verificationMethod);
  expect(methods).toEqual(["playwright", "unit-test", "api-check"]);
  expect(sprint.criteria[0]).toMatchObject({ method: "test", text: "When it opens, then 6 is shown." });
});
