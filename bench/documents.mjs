export const range = (count) => Array.from({ length: count }, (_, index) => index + 1);

export const stepOf = (id, more = {}) => ({
  id,
  type: "code_generation",
  description: `Part ${id}`,
  prompt: `Write part ${id}.`,
  file_output: `src/part${id}.js`,
  ...more,
});

export const planOf = (id, steps) => ({
  $schema: "bridge-plan-v1",
  id,
  status: "pending",
  context: { objective: "Write the parts." },
  steps,
});

export const specOf = (specId, features) => ({
  specId,
  version: 1,
  createdAt: "2026-01-02T08:00:00Z",
  updatedAt: "2026-01-02T08:00:00Z",
  title: "Multiples",
  description: "Numbers can be multiplied. Each factor has a function.",
  mode: "brownfield",
  status: "ready",
  features: range(features).map((n) => ({
    featureId: `feat-${n}`,
    title: `Times ${n}`,
    description: `times${n}(value) in src/times${n}.js multiplies by ${n}.`,
    priority: "must-have",
    acceptanceCriteria: [`AC1: When times${n}(2) is called, then it returns ${2 * n}.`],
    dependencies: [],
    estimatedComplexity: "low",
  })),
});
