export const specId = "spec-20260105-library";
export const specFile = `.bober/specs/${specId}.json`;
export const sprintId = (number: number) => `sprint-${specId}-${number}`;
export const contractFile = (number: number) => `.bober/contracts/${sprintId(number)}.json`;

export const feature = (number: number, more = {}) => ({
  featureId: `feat-${number}`,
  title: `Late fee ${number}`,
  description: "The library charges for a late book.",
  priority: "must-have",
  acceptanceCriteria: ["AC1: When a book is late, lateFee(3) returns 6."],
  dependencies: [],
  estimatedComplexity: "low",
  ...more,
});

export const question = (number: number, more = {}) => ({
  questionId: `Q${number}`,
  category: "scope",
  question: "Do Sundays count?",
  options: [
    { label: "A", description: "Every day counts" },
    { label: "B", description: "Sundays are free" },
  ],
  ...more,
});

export const resolved = (number: number, answer: string) => ({
  questionId: `Q${number}`,
  answer,
  resolvedAt: "2026-01-05T09:00:00Z",
  resolvedBy: "user",
});

/** A strictly valid PlanSpec. */
export const sampleSpec = (more = {}) => ({
  specId,
  version: 1,
  createdAt: "2026-01-05T08:00:00Z",
  updatedAt: "2026-01-05T08:00:00Z",
  title: "Library",
  description: "The library lends books. Late ones cost a fee.",
  mode: "brownfield",
  status: "ready",
  features: [feature(1)],
  ...more,
});
