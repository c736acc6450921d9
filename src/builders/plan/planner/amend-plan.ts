import { plainLine } from "../../../formats/plain-text.js";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import type { Amendment } from "../../../journal/events.js";
import { isTestFile } from "../../../languages/index.js";
import type { Checked } from "../../../models/ask-until-valid.js";
import type { Stop } from "../../../models/model.js";
import { readPrompt } from "../../../models/read-prompt.js";
import { readJsonReply } from "../../../models/replies/read-json-reply.js";
import type { Failure, Judgement } from "../../../proof/judgement.js";
import { clipText } from "../../repository/clip-text.js";
import { checkPlanPaths } from "../engine/check-plan-paths.js";
import { oldTestsPrompt } from "./assemble-plan.js";
import { findOldTest, tidyPath } from "./mend-outline.js";
import { amendmentReplySchema, amendmentSchema } from "./outline-schema.js";
import { askPlanner, openPlanning, type PlanSprintOptions } from "./plan-sprint.js";
import { didYouMean, intendedPath, similarPaths } from "./similar-paths.js";
import type { SprintSurvey } from "./sprint-survey.js";

export const noAmendment: Amendment = { steps: [], testsChanged: [] };

/** Asks the planner where the fault lies in a plan that has run. With no usable answer, nothing is amended. */
export async function askForAmendment(
  options: PlanSprintOptions,
  plan: Plan,
  failure: string,
): Promise<Amendment | Stop> {
  const planning = await openPlanning(options);
  const question = clipText(failure, planning.contextTokens / 5);
  const done = plan.steps.map(({ file_output = "no file", description }) => `- ${file_output}: ${description}`);
  const end = await askPlanner(options, planning, {
    instructions: readPrompt("planner/amend"),
    closing: { "Steps so far": done.join("\n"), "What is wrong": question },
    schema: () => ({ name: "plan_amendment", schema: amendmentReplySchema }),
    read: (text) => readAmendment(planning, plan, question, text),
  });
  if ("kind" in end) return end;
  return "value" in end ? end.value.amendment : noAmendment;
}

function readAmendment(
  planning: SprintSurvey,
  plan: Plan,
  question: string,
  text: string,
): Checked<{ amendment: Amendment; doubts: string[] }> {
  const json = readJsonReply(text);
  if ("problem" in json) return { problems: [json.problem] };
  const { data: answer } = amendmentSchema.safeParse(json.value);
  if (!answer || answer.files.length + answer.tests_changed.length + answer.summary.length === 0)
    return { problems: ['List in "files" or "tests_changed" what is to change, in the form that was asked for.'] };

  const problems: string[] = [];
  const stale = answer.tests_changed.flatMap((declared) => {
    const found = findOldTest(planning, declared);
    if (!found) problems.push(`No test is named ${JSON.stringify(declared.test)}, or its reason is missing.`);
    return found ?? [];
  });
  const tasks = new Map<string, string>();
  for (const { path, task } of answer.files) {
    const file = intendedPath(planning, tidyPath(path), []);
    tasks.set(file, `${tasks.get(file) ?? ""} ${task}`.trim());
  }
  const steps = [...new Set([...stale.map(({ file }) => file), ...tasks.keys()])].map((file) => {
    const task = tasks.get(file);
    const own = stale.filter((test) => test.file === file);
    const verb = planning.files.has(file) ? "Change" : "Create";
    // A test's writer is not shown what the code returned, so that the test cannot be fitted to it.
    const template = isTestFile(file) ? "step-task/mend-tests" : "step-task/mend-code";
    const prompts = [
      own.length > 0 && oldTestsPrompt(file, own),
      task !== undefined && readPrompt(template, { verb, file, task, question }),
    ];
    const description = plainLine(own.length > 0 ? `Update the old tests in ${file}` : `Mend ${file}: ${task}`, 200);
    return { file, description, prompt: prompts.filter(Boolean).join("\n\n") };
  });

  const testsChanged = stale.map(({ test, reason }) => ({ test, reason }));
  const amendment = { steps, testsChanged, summary: plainLine(answer.summary) || undefined };
  const added = amendPlan({ ...plan, steps: [], context: { ...plan.context, files_context: {} } }, [amendment]);
  problems.push(...checkPlanPaths(added, { root: planning.folder }).map(({ message }) => message));
  const doubts = steps
    .filter(({ file }) => !planning.files.has(file))
    .map(({ file }) => `${file} does not exist.${didYouMean(similarPaths(planning, file))} Keep it only if it is new.`);
  return problems.length > 0 ? { problems } : { value: { amendment, doubts } };
}

/** When all that fails is old tests that the user allows to change, a step for each of their files. A file gets one. */
export function updateAllowedTests(
  { failures, criteria }: Judgement,
  allowed: Amendment["testsChanged"],
  earlier: readonly Amendment[] = [],
): Amendment | undefined {
  const own = new Set(criteria.flatMap(({ tests }) => tests));
  const updated = new Set(earlier.flatMap(({ steps }) => steps.map(({ file }) => file)));
  const stale = new Map<string, Set<string>>();
  for (const failure of failures) {
    const [file = "", test = ""] = [failure.files[0], failure.test];
    const isAllowed = allowed.some((declared) => covers(declared.test, failure));
    if (!isAllowed || !isTestFile(file) || own.has(test) || updated.has(file)) return undefined;
    stale.set(file, (stale.get(file) ?? new Set()).add(test || file));
  }
  const reason = "it still expects the old behaviour";
  const steps = [...stale].map(([file, tests]) => ({
    file,
    description: `Update the old tests in ${file}`,
    prompt: oldTestsPrompt(
      file,
      [...tests].map((test) => ({ test, reason })),
    ),
  }));
  return steps.length > 0 ? { steps, testsChanged: [] } : undefined;
}

/** By the test's file, or its name with or without suites and a row of parameters. */
function covers(declared: string, { test = "", files: [file] }: Failure): boolean {
  const name = declared.split("::").at(-1) ?? declared;
  return tidyPath(declared) === file || test.endsWith(name) || test.includes(`${name}[`);
}

/** The plan with its amendments, which live in the journal: the plan's file may be a person's. */
export function amendPlan(plan: Plan, amendments: readonly Amendment[] = []): Plan {
  const steps = [...plan.steps];
  const testsFirst = (one: { file: string }, other: { file: string }) =>
    +isTestFile(other.file) - +isTestFile(one.file);
  for (const { file, description, prompt } of amendments.flatMap((added) => added.steps.toSorted(testsFirst))) {
    const lastWriters = new Map(steps.map(({ file_output = "", id }) => [file_output, id]));
    const step: Step = {
      id: steps.reduce((most, { id }) => Math.max(most, id), 0) + 1,
      type: "code_modification",
      description,
      prompt,
      // Code is shown the tests and the code as they now stand.
      depends_on: isTestFile(file) ? [] : [...lastWriters].flatMap(([other, id]) => (other === file ? [] : id)),
      validation: { type: "syntax_check" },
      file_output: file,
      on_failure: "retry_with_context",
      max_retries: 1,
    };
    steps.push(step);
  }
  const tests_changed = [...plan.tests_changed, ...amendments.flatMap(({ testsChanged }) => testsChanged)];
  const { summary } = amendments.findLast((one) => one.summary) ?? plan;
  return { ...plan, steps, tests_changed, summary };
}
