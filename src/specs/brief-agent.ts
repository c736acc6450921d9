import { fenceText } from "../formats/fence-text.js";
import { featuresOf } from "../formats/spec/match-promises.js";
import type { Criterion } from "../formats/verdict.js";
import type { Failure } from "../proof/judgement.js";
import { readAsset } from "../workspace/package-file.js";
import { type Dialect, plannedTests } from "./planner/dialect.js";
import { namingOf } from "./planner/dialect-of.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";

const failuresShown = 12;

/** All that an agent is told in a turn. Each turn is a fresh session, so each gets the whole of it. */
export function briefAgent(
  { spec, tests, hint, testsChanged = [] }: SpecRun,
  sprint: Sprint,
  failures?: string,
): string {
  const { title, description, contract, criteria, answers } = sprint;
  const untold = featuresOf(spec, contract).filter((feature) => !description.includes(feature.description));
  const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
  const sections: [string, string | undefined][] = [
    [`Project: ${spec.title}`, spec.description],
    ["Constraints", list([...spec.constraints, ...spec.assumptions])],
    [`Sprint: ${title}`, [description || title, ...untold.map((feature) => feature.description)].join("\n")],
    ["Criteria", list(criteria.map((criterion) => describeCriterion(criterion, tests.runner)))],
    ["Decided", list(answers.map(({ question, answer }) => `${question} ${answer}`))],
    ["Out of scope", list([...new Set([...spec.outOfScope, ...contract.nonGoals])])],
    ["Likely files", list(contract.estimatedFiles)],
    ["Notes", contract.generatorNotes],
    ["Existing tests that you may change", list(testsChanged.map(({ test }) => test))],
    ["Test command", tests.testCommand],
    ["Hint", hint],
    ["What is wrong now", failures && readAsset("prompts/agent-repair.md", { failures })],
  ];
  const told = sections.filter(([, body]) => body).map(([heading, body]) => `## ${heading}\n\n${body}`);
  return [readAsset("prompts/agent-sprint.md"), ...told].join("\n\n");
}

export function describeFailures(failures: readonly Failure[]): string {
  const all = new Set(failures.map(({ test, output }) => `${test ? `Test: ${test}\n` : ""}${fenceText(output)}`));
  const more = all.size > failuresShown ? [`and ${all.size - failuresShown} more`] : [];
  return [...[...all].slice(0, failuresShown), ...more].join("\n\n");
}

function describeCriterion(criterion: Criterion, runner: string | undefined): string {
  const { id, text, method, preservesBehaviour } = criterion;
  const [test] = plannedTests([criterion], namingFor(runner));
  if (!test) return `${id}: ${text}\n  No test: ${method === "manual" ? "a person" : `the ${method} gate`} checks it.`;
  const kept = preservesBehaviour ? " (behaviour stays as it is, so it passes on the old code too)" : "";
  return `${id}: ${text}\n  Test name: \`${test.name}\`${kept}`;
}

/** Where a test is a function, its name has to be an identifier. */
function namingFor(runner = ""): Pick<Dialect, "testName"> {
  if (runner === "go") return namingOf("any_test.go");
  return namingOf(["pytest", "unittest", "cargo"].includes(runner) ? "test_any.py" : "any.test.js");
}
