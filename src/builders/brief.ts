import { isRecord } from "../formats/json/is-record.js";
import { fenceText } from "../formats/plain-text.js";
import { isQuoted } from "../formats/quoted-text.js";
import { unmarked } from "../formats/spec/criterion-marks.js";
import { featuresOf } from "../formats/spec/list-promises.js";
import type { Criterion } from "../formats/verdict.js";
import { estimateTokens } from "../models/model.js";
import type { Failure } from "../proof/judgement.js";
import type { Job } from "./builder.js";
import { describeFeedback, showWords } from "./describe-feedback.js";
import { clipText } from "./repository/clip-text.js";

const failuresShown = 12;
const documentsNamed = 20;
/** In tokens. */
const [longestPlan, documentsShown] = [8000, 1000];
const aboutBrowserTests = [
  "Write one short test for each such criterion, and check details in unit tests.",
  "Chromium is provided: use no other browser, no `channel` and no video, and install none.",
  "Playwright's `webServer` (in Python, a fixture) must start the application, on an address that the old code serves too.",
  "Keep them in `e2e/`, and keep that folder from the unit tests' runner.",
].join(" ");

/** The sprint as Markdown, for a builder that finds its own way. `howToTest` ends the line of a criterion that needs a test. */
export function describeSprint(
  job: Pick<Job, "spec" | "planned" | "sprint" | "tests" | "hint" | "testsChanged" | "subjects">,
  { howToTest = () => "", window }: { howToTest?: (criterion: Criterion) => string; window?: number } = {},
): string {
  const { spec, sprint, tests, hint, testsChanged } = job;
  const { title, description, contract, criteria, answers } = sprint;
  const features = featuresOf(spec, contract).map((feature) => feature.description);
  const told = [description || title, ...features.filter((text) => !description.includes(text))].join("\n");
  const sections: [string, string | undefined][] = [
    [`Project: ${spec.title}`, told.includes(spec.description) ? undefined : spec.description],
    ...Object.entries(describeWhole(job, window)),
    ...describeDocuments(job, window),
    [`Sprint: ${title}`, told],
    ["Criteria", list(criteria.map((criterion) => describeCriterion(criterion, howToTest)))],
    ["Decided", list(answers.map(({ question, answer }) => `${question} ${answer}`))],
    ["Not in this sprint", list(contract.nonGoals.filter((goal) => !spec.outOfScope.includes(goal)))],
    ["Likely files", list(contract.estimatedFiles)],
    ["Notes", contract.generatorNotes],
    ["Existing tests that you may change", list(testsChanged.map(({ test }) => test))],
    ["Test command", tests.testCommand],
    ["Browser tests", criteria.some(({ needsBrowser }) => needsBrowser) ? aboutBrowserTests : undefined],
    ...Object.entries(describeHabit(job)),
    ["Feedback", describeFeedback(sprint)],
    ["Hint", hint],
  ];
  return sections.flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : [])).join("\n\n");
}

export function describeHabit({ subjects = [] }: Pick<Job, "subjects">): Record<string, string> {
  const examples = subjects.length > 0 ? fenceText(subjects.join("\n")) : "";
  return { "Recent commit subjects: write this one in their style": examples };
}

/** What holds for all of a spec's sprints, by heading. Only the plan is cut to fit the model's `window`. */
export function describeWhole(
  { spec, planned, sprint }: Pick<Job, "spec" | "planned" | "sprint">,
  window = Infinity,
): Record<string, string | undefined> {
  // The set-up's own notes have as much of the request and the sprints as it needs.
  const [request, sprints = []] = sprint.setUp ? [] : [spec.metadata?.request, planned?.sprints];
  const plan = planned?.plan;
  const own = new Set(sprint.criteria.map(({ text }) => text));
  const subjects = sprints.map(({ id, title }) => (id === sprint.id ? `${title} (this one)` : title));
  return {
    [isQuoted(request) ? "The request" : "The request, in the user's own words"]: request && showWords(request),
    "Rules for every sprint": list(rulesOf(spec).filter((text) => !own.has(text))),
    Assumptions: list(spec.assumptions),
    "Technical notes": list([...(spec.preset ? [`preset: ${spec.preset}`] : []), ...listNotes(spec.techNotes)]),
    "Out of scope": list(spec.outOfScope),
    [`The plan, ${plan?.file}`]: plan && fenceText(clipText(plan.text, Math.min(longestPlan, window / 6)), plan.file),
    "All the sprints":
      sprints.length > 1
        ? `${list(subjects)}\n\nBuild this one only. Where an earlier one already meets a criterion, add just its test.`
        : undefined,
  };
}

/** One sprint proves a non-functional requirement, and all must keep it. */
export function rulesOf({ constraints, nonFunctionalRequirements }: Job["spec"]): string[] {
  return [...constraints, ...nonFunctionalRequirements.map(({ requirement }) => unmarked(requirement))];
}

/** Each note after its field's name, whatever shape `techNotes` has. */
function listNotes(notes: unknown, label = ""): string[] {
  if (Array.isArray(notes)) return notes.flatMap((note) => listNotes(note, label));
  if (isRecord(notes)) return Object.entries(notes).flatMap(([key, note]) => listNotes(note, `${label}${key}: `));
  return notes === undefined || notes === null || notes === "" ? [] : [`${label}${notes}`];
}

/**
 * Short documents are shown, since the turn that reads one would cost more. The spec and the review say nothing that
 * the brief does not.
 */
function describeDocuments({ planned }: Pick<Job, "planned">, window = Infinity): [string, string][] {
  const others = planned?.documents.filter(({ file }) => !/^[^/]+\/[^/]+\/(?:spec|plan|review)\.md$/.test(file)) ?? [];
  if (estimateTokens(others.map(({ text }) => text).join()) <= Math.min(documentsShown, window / 16))
    return others.map(({ file, text }) => [file, fenceText(text, file)]);
  const named = others.slice(0, documentsNamed).map(({ file }) => file);
  return [["Other documents, to read only if you need them", list(named)]];
}

const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");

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
