import { fenceText } from "../formats/plain-text.js";
import { featuresOf } from "../formats/spec/list-promises.js";
import type { Criterion } from "../formats/verdict.js";
import type { Failure } from "../proof/judgement.js";
import type { Job } from "./builder.js";

const failuresShown = 12;
const aboutBrowserTests = [
  "Write one short test for each such criterion, and check details in unit tests.",
  "Chromium is provided: use no other browser, no `channel` and no video, and install none.",
  "Playwright's `webServer` (in Python, a fixture) must start the application, on an address that the old code serves too.",
  "Keep them in `e2e/`, and keep that folder from the unit tests' runner.",
].join(" ");

/** The sprint as Markdown, for a builder that finds its own way. `howToTest` ends the line of a criterion that needs a test. */
export function describeSprint(
  { spec, sprint, tests, hint, testsChanged }: Pick<Job, "spec" | "sprint" | "tests" | "hint" | "testsChanged">,
  howToTest: (criterion: Criterion) => string = () => "",
): string {
  const { title, description, contract, criteria, answers } = sprint;
  const features = featuresOf(spec, contract).map((feature) => feature.description);
  const told = [description || title, ...features.filter((text) => !description.includes(text))].join("\n");
  const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
  const sections: [string, string | undefined][] = [
    [`Project: ${spec.title}`, told.includes(spec.description) ? undefined : spec.description],
    ["Constraints", list([...spec.constraints, ...spec.assumptions])],
    [`Sprint: ${title}`, told],
    ["Criteria", list(criteria.map((criterion) => describeCriterion(criterion, howToTest)))],
    ["Decided", list(answers.map(({ question, answer }) => `${question} ${answer}`))],
    ["Out of scope", list([...new Set([...spec.outOfScope, ...contract.nonGoals])])],
    ["Likely files", list(contract.estimatedFiles)],
    ["Notes", contract.generatorNotes],
    ["Existing tests that you may change", list(testsChanged.map(({ test }) => test))],
    ["Test command", tests.testCommand],
    ["Browser tests", criteria.some(({ needsBrowser }) => needsBrowser) ? aboutBrowserTests : undefined],
    ["Hint", hint],
  ];
  return sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : [])).join("\n\n");
}

function describeCriterion(criterion: Criterion, howToTest: (criterion: Criterion) => string): string {
  const { id, text, method, preservesBehaviour } = criterion;
  if (method !== "test")
    return `${id}: ${text}\n  No test: ${method === "manual" ? "a person" : `the ${method} gate`} checks it.`;
  const kept = preservesBehaviour ? "\n  Behaviour stays as it is, so its test passes on the old code too." : "";
  const page = criterion.needsBrowser ? "\n  Only a Playwright test that opens the page proves it." : "";
  return `${id}: ${text}${howToTest(criterion)}${page}${kept}`;
}

/** As many as fit in `length` characters, and at least one. */
export function describeFailures(failures: readonly Failure[], length = Infinity): string {
  const all = new Set(
    failures.map((failure, at) =>
      describeFailure(failure, failures.findIndex(({ page }) => page === failure.page) === at),
    ),
  );
  let used = 0;
  const shown = [...all].slice(0, failuresShown).filter((text, index) => {
    used += text.length;
    return index === 0 || used <= length;
  });
  return [...shown, ...(all.size > shown.length ? [`and ${all.size - shown.length} more`] : [])].join("\n\n");
}

/** One fault often leaves many tests at the same page, which is told once. */
function describeFailure({ test, output, page }: Failure, tellsPage: boolean): string {
  return `${test ? `Test: ${test}\n` : ""}${fenceText(page && tellsPage ? `${output}\n\n${page}` : output)}`;
}
