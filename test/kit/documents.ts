// A small Node library, and the plans and specs that tests ask of it.
import { fence } from "./scripted-server.js";

export const step = (id, more = {}) => ({
  id,
  type: "code_generation",
  description: `Part ${id}`,
  prompt: `<cue ${id}>`,
  ...more,
});

export const plan = (steps, more = {}) => ({
  $schema: "bridge-plan-v1",
  id: "plan_units",
  status: "pending",
  context: { objective: "Convert between units" },
  steps,
  ...more,
});

export const testOf = (name, title, assertion) =>
  `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { ${name} } from "../src/${name}.js";\n\ntest("${title}", () => {\n  ${assertion};\n});\n`;

export const codeOf = (name, expression) => `export function ${name}(n) {\n  return ${expression};\n}\n`;

export const units = {
  "package.json": { name: "units", type: "module", scripts: { test: "node --test" } },
  "src/minutes.js": codeOf("minutes", "n * 60"),
  "test/minutes.test.js": testOf("minutes", "a minute has 60 seconds", "assert.equal(minutes(2), 120)"),
};

const seconds = { hours: 3600, days: 86400, weeks: 604800 };
const names = Object.keys(seconds);

export const specId = "spec-20260102-durations";
export const specFile = `.bober/specs/${specId}.json`;
export const branch = `specproof/${specId}`;

/** feat-1 is hours, feat-2 days and feat-3 weeks. */
export const feature = (n, more = {}) => ({
  featureId: `feat-${n}`,
  title: `Convert ${names[n - 1]}`,
  description: `${names[n - 1]}(n) gives the seconds in n ${names[n - 1]}.`,
  priority: "must-have",
  acceptanceCriteria: [`AC1: When ${names[n - 1]}(2) is called, then it returns ${2 * seconds[names[n - 1]]}.`],
  dependencies: [],
  estimatedComplexity: "low",
  ...more,
});

export const spec = (features, more = {}) => ({
  specId,
  version: 1,
  createdAt: "2026-01-02T08:00:00Z",
  updatedAt: "2026-01-02T08:00:00Z",
  title: "Durations",
  description: "Longer durations convert to seconds. Each has a function of its own.",
  mode: "brownfield",
  status: "ready",
  features,
  ...more,
});

export function sprintPlan(n, more = {}) {
  const name = names[n - 1];
  const steps = [
    step(1, { prompt: `<cue ${name} test>`, file_output: `test/${name}.test.js` }),
    step(2, { prompt: `<cue ${name}>`, file_output: `src/${name}.js`, depends_on: [1], max_retries: 1 }),
  ];
  return { [`.bober/plans/sprint-${specId}-${n}.json`]: plan(steps, { id: `plan_${name}`, ...more }) };
}

/** The right test and the right code for each sprint plan. */
export const honestScript = Object.fromEntries(
  names.flatMap((name, index) => [
    [
      `<cue ${name} test>`,
      fence(testOf(name, `feat-${index + 1}/AC1 doubles`, `assert.equal(${name}(2), ${2 * seconds[name]})`)),
    ],
    [`<cue ${name}>`, fence(codeOf(name, `n * ${seconds[name]}`))],
  ]),
);
