import { expect, test } from "vitest";
import { sampleFeature, sampleSpec, sampleSprint } from "../../../test/kit/sample-formats.js";
import { readSprintContract } from "../sprint/read-sprint-contract.js";
import { readSpec } from "./read-spec.js";

const read = (more) => readSpec(JSON.stringify(sampleSpec(more), null, 2), "spec.json");
const withFeature = (more) => ({ features: [sampleFeature(1, more)] });
const promising = (...acceptanceCriteria) => withFeature({ acceptanceCriteria });
const question = { questionId: "Q1", category: "scope", question: "Do Sundays count?" };
const answer = { questionId: "Q1", answer: "No", resolvedAt: "2026-03-01T09:00:00Z", resolvedBy: "user" };
const asking = { status: "needs-clarification", clarificationQuestions: [question] };

test.each([
  {},
  { sprints: ["not-written-yet"] },
  { ...asking, ambiguityScore: 9, features: [] },
  { ambiguityScore: 9, clarificationQuestions: [question], resolvedClarifications: [answer] },
  { description: "図書館は本を貸す。延滞には料金がかかる。" },
  promising("AC1: When the cache is cold, then search still works."),
])("valid spec %# draws nothing", (more) => {
  expect(read(more).diagnostics).toEqual([]);
});

test.each([
  ["error", "unsafe_id", { specId: "spec/one" }],
  ["error", "unsafe_id", { specId: "loans.lock" }],
  ["error", "unknown_value", { status: "in_progress" }],
  ["error", "wrong_type", { ambiguityScore: "9" }],
  ["error", "duplicate_id", { features: [sampleFeature(1), sampleFeature(1)] }],
  ["error", "duplicate_id", promising("AC1: It returns 1.", "AC1: It returns 2.")],
  ["error", "duplicate_id", { ...asking, clarificationQuestions: [question, question] }],
  ["error", "unknown_dependency", withFeature({ dependencies: ["feat-9"] })],
  ["warning", "invalid_value", { specId: "spec-20261399-loans" }],
  ["warning", "invalid_value", { description: "One sentence." }],
  ["warning", "invalid_value", { createdAt: "2026-03-01T09:00:00" }],
  ["warning", "invalid_value", { ...asking, clarificationQuestions: [{ ...question, question: "Sundays" }] }],
  ["warning", "unknown_key", { colour: "red" }],
  ["warning", "unknown_value", withFeature({ priority: "urgent" })],
  ["warning", "untestable_criterion", promising("AC1: The page is fast and intuitive.")],
  ["warning", "unknown_question", { resolvedClarifications: [answer] }],
  ["warning", "status_mismatch", { ambiguityScore: 7 }],
  ["warning", "status_mismatch", { clarificationQuestions: [question] }],
  ["warning", "mode_mismatch", { techNotes: { suggestedStack: "Rails" } }],
  ["warning", "no_features", { features: [] }],
])("one %s %s is drawn by case %#", (severity, code, more) => {
  const { value, diagnostics } = read(more);
  expect(diagnostics).toMatchObject([{ severity, code, line: expect.any(Number), fix: expect.any(String) }]);
  expect(value === undefined).toBe(severity === "error");
});

test("an older spec is read in today's shape", () => {
  const { value } = read({
    features: [
      { id: "fees", priority: "should" },
      { id: "cards", priority: "urgent" },
    ],
    nonFunctional: ["Answers within 1 s"],
    sprints: ["first", sampleSprint({ specId: undefined })],
  });
  expect(value).toMatchObject({
    features: [
      { featureId: "fees", priority: "should-have", dependencies: [] },
      { featureId: "cards", priority: "must-have" },
    ],
    nonFunctionalRequirements: [{ requirement: "Answers within 1 s" }],
    sprints: ["first", "sprint-loans-1"],
    inlineContracts: [{ contractId: "sprint-loans-1", specId: value.specId }],
  });
});

test("a fault in an inline contract is told where it is", () => {
  const errors = read({ sprints: [sampleSprint({ status: "pased" })] }).diagnostics.filter(
    (d) => d.severity === "error",
  );
  expect(errors).toMatchObject([{ message: 'sprints[0].status cannot be "pased"' }]);
});

test("an older contract is read in today's shape", () => {
  const old = { id: "s-03", specId: "s", feature: "Fees", expectedChanges: [{ path: "a.js" }], successCriteria: ["x"] };
  expect(readSprintContract(JSON.stringify(old), "c.json").value).toMatchObject({
    contractId: "s-03",
    sprintNumber: 3,
    title: "Fees",
    estimatedFiles: ["a.js"],
    successCriteria: [{ criterionId: "sc-3-1", description: "x", required: true }],
  });
});
