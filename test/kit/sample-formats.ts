// One strictly valid document of each format, for tests to vary.
export const sampleStep = (id: number, more = {}) => ({
  id,
  type: "analysis",
  description: "Look at the shelves",
  prompt: "List what is on loan.",
  ...more,
});

export const samplePlan = (more = {}) => ({
  $schema: "bridge-plan-v1",
  id: "plan_loans",
  status: "pending",
  context: { objective: "Track loans" },
  steps: [sampleStep(1), sampleStep(2, { depends_on: [1] })],
  ...more,
});

export const sampleFeature = (number: number, more = {}) => ({
  featureId: `feat-${number}`,
  title: "Late fees",
  description: "A late book costs a fee.",
  priority: "must-have",
  acceptanceCriteria: [
    "AC1: When a book is 2 days late, then the fee is 40.",
    "AC2: When it is on time, then it is 0.",
  ],
  estimatedComplexity: "low",
  ...more,
});

export const sampleSpec = (more = {}) => ({
  specId: "spec-20260301-loans",
  version: 1,
  createdAt: "2026-03-01T09:00:00Z",
  updatedAt: "2026-03-01T09:00:00+01:00",
  title: "Loans",
  description: "The library lends books, e.g. novels. Readers pay when they are late.",
  mode: "brownfield",
  status: "ready",
  features: [sampleFeature(1)],
  ...more,
});

export const sampleCriterion = (criterionId: string, more = {}) => ({
  criterionId,
  description: `The ledger shows what ${criterionId} asks for.`,
  required: true,
  verificationMethod: "unit-test",
  ...more,
});

export const sampleSprint = (more = {}) => ({
  contractId: "sprint-loans-1",
  specId: "spec-20260301-loans",
  sprintNumber: 1,
  title: "Late fees",
  description: "Charge for late books.",
  status: "agreed",
  features: ["feat-1"],
  successCriteria: [sampleCriterion("sc-1-1")],
  nonGoals: ["Reminders"],
  stopConditions: ["The tests pass"],
  definitionOfDone: "Late books are charged for.",
  ...more,
});

export const sampleBuilder = (more = {}) => ({
  task_id: "fees",
  status: "PASS",
  summary: "Charged for late books",
  files_modified: ["fees.js"],
  tests_run: ["node --test"],
  risks: [],
  next_steps: [],
  memory_summary: { work_done: "Charged for late books", evidence: ["fees.js"] },
  ...more,
});
