import { plainLine } from "../../../formats/plain-text.js";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import { isQuoted } from "../../../formats/quoted-text.js";
import type { PlannedTest } from "../../../languages/test-writing.js";
import { smallModelsShare } from "../../../models/model.js";
import { readPrompt } from "../../../models/read-prompt.js";
import { rulesOf } from "../../brief.js";
import { showWords } from "../../describe-feedback.js";
import type { SprintSurvey } from "./sprint-survey.js";

/** What differs between one plan of a sprint and another. */
export interface PlanParts {
  steps: Step[];
  filesContext: Plan["context"]["files_context"];
  constraints?: string[];
  testsChanged: { test: string; reason: string }[];
  tests: PlannedTest[];
  summary?: string;
}

/** The bridge plan as it is stored. */
export function planDocument(
  planning: SprintSurvey,
  { steps, filesContext, constraints = [], testsChanged, tests, summary }: PlanParts,
): object {
  const { spec, sprint, earlierTests } = planning;
  const { request } = spec.metadata ?? {};
  const rewritten = earlierTests
    .filter((file) => steps.some((step) => step.file_output === file))
    .map((test) => ({ test, reason: "The sprint changed after it had landed." }));
  const declared = [...rewritten, ...testsChanged];
  return {
    $schema: "bridge-plan-v1",
    id: `plan_${sprint.id.toLowerCase().replace(/[^a-z0-9]+/g, "_")}`,
    status: "pending",
    planned_from: sprint.inputHash,
    context: {
      objective: [
        `${sprint.title}: ${sprint.description}`,
        request && isQuoted(request) ? showWords(request) : (request ?? []),
      ]
        .flat()
        .join("\n\nThe request: "),
      constraints: [...new Set([...rulesOf(spec), ...constraints])],
      files_context: filesContext,
    },
    steps,
    ...(declared.length > 0 && { tests_changed: declared }),
    ...(tests.length > 0 && { criteria_tests: tests.map(({ criterion, name }) => ({ criterion, tests: [name] })) }),
    ...(summary?.trim() && { summary: plainLine(summary) }),
    // A sprint works in a copy, and what a failed one wrote is kept for a person to see.
    rollback_strategy: "none",
  };
}

export function testNamesPrompt(tests: PlannedTest[]): string {
  const names = tests.map(({ name, checks }) => `- "${name}": ${checks}`).join("\n");
  return readPrompt("step-task/names", { names });
}

/** Files are loaded, in the order given, while they fit a quarter of the window. The rest are referred to. */
export function budgetFiles(
  { files, contextTokens, smallBuilder }: SprintSurvey,
  read: string[],
): PlanParts["filesContext"] {
  const context: [string, "LOAD" | "REFERENCE"][] = [];
  let room = Math.min(contextTokens / 4, smallBuilder ? smallModelsShare : Infinity);
  for (const file of [...new Set(read)].flatMap((path) => files.get(path) ?? [])) {
    const tokens = file.bytes / 3;
    const fits = tokens <= room && (file.text !== "" || /\.(?:md|json|ya?ml|toml|txt|sql|html|css)$/.test(file.path));
    context.push([file.path, fits ? "LOAD" : "REFERENCE"]);
    if (fits) room -= tokens;
  }
  return Object.fromEntries(context);
}
