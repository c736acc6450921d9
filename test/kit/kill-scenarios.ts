// Runs for the kill test. Each scripted reply follows from its request alone, so asking again changes nothing.
import { codeOf, feature, honestScript, plan, spec, specFile, sprintPlan, step, units } from "./documents.js";
import { fence } from "./scripted-server.js";

export interface Scenario {
  name: string;
  target: string;
  verdict: "PASS" | "DONE_WITH_CONCERNS" | "FAIL";
  files: Record<string, unknown>;
  replies: Record<string, string | ((request: string) => string)>;
}

const wrongUntilShown = (name: string, right: string) => (request: string) =>
  fence(codeOf(name, request.includes("n * 7") ? right : "n * 7"));

/** A request that lacks the earlier writer's line gets a reply that no undisturbed run ends with. */
const noteAfter = (earlier: string, line: string) => (request: string) =>
  fence(request.includes(earlier) ? `${earlier}${line}` : "out of order\n");

const steps = [
  step(1, { type: "analysis" }),
  step(2, { file_output: "src/deep/new/one.js", depends_on: [1], validation: { type: "syntax_check" } }),
  step(3, { file_output: "NOTES.txt" }),
  step(4, { file_output: "NOTES.txt" }),
  step(5, { file_output: "src/hours.js", max_retries: 1 }),
  step(6, { file_output: "src/minutes.js", depends_on: [2, 4] }),
];

const planFiles = {
  "package.json": { type: "module" },
  "specproof.yaml": "gates:\n  test: grep -H 3600 src/hours.js || (echo src/hours.js is wrong; exit 1)\n",
  "src/minutes.js": units["src/minutes.js"],
  "NOTES.txt": "first\n",
};

const planReplies = {
  "<cue 1>": "Seconds are the common unit.",
  "<cue 2>": (request: string) => fence(request.includes("((1") ? codeOf("one", "1") : codeOf("one", "((1")),
  "<cue 3>": noteAfter("first\n", "second\n"),
  "<cue 4>": noteAfter("first\nsecond\n", "third\n"),
  "<cue 5>": wrongUntilShown("hours", "n * 3600"),
  "<cue 6>": fence(codeOf("minutes", "60 * n")),
};

export const passingPlan: Scenario = {
  name: "a plan with a retry and a repair",
  target: "plan.json",
  verdict: "DONE_WITH_CONCERNS",
  files: { ...planFiles, "plan.json": plan(steps) },
  replies: planReplies,
};

export const failingPlan: Scenario = {
  name: "a plan that fails and rolls back",
  target: "plan.json",
  verdict: "FAIL",
  files: { ...planFiles, "plan.json": plan(steps, { rollback_strategy: "revert_files" }) },
  replies: { ...planReplies, "<cue 5>": fence(codeOf("hours", "n * 7")) },
};

const outline = { files: [{ path: "src/weeks.js", exports: ["weeks"], task: "Give the seconds in n weeks." }] };

export const threeSprints: Scenario = {
  name: "a spec with parallel, dependent, repaired and planned sprints",
  target: specFile,
  verdict: "PASS",
  files: {
    ...units,
    "specproof.yaml": "gates:\n  test: node --test\n",
    [specFile]: spec([feature(1), feature(2), feature(3, { dependencies: ["feat-1"] })]),
    ...sprintPlan(1),
    ...sprintPlan(2),
  },
  replies: {
    ...honestScript,
    "<cue hours>": wrongUntilShown("hours", "n * 3600"),
    "": (request) => (request.includes("Let me think") ? JSON.stringify(outline) : "Let me think"),
    "The file to write: test/weeks.test.js": honestScript["<cue weeks test>"],
    "The file to write: src/weeks.js": honestScript["<cue weeks>"],
  },
};
