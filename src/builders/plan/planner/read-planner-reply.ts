import { existsSync } from "node:fs";
import path from "node:path";
import type { Diagnostic } from "../../../formats/diagnostic.js";
import { fieldsOf } from "../../../formats/json/is-record.js";
import { plainLine } from "../../../formats/plain-text.js";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import { readPlan } from "../../../formats/plan/read-plan.js";
import { findImports, isTestFile, resolveImport } from "../../../languages/index.js";
import { mentions } from "../../../languages/symbols.js";
import type { Checked } from "../../../models/ask-until-valid.js";
import { readJsonReply } from "../../../models/replies/read-json-reply.js";
import { namedNewSources } from "../../repository/describe-repository.js";
import { checkPlanPaths } from "../engine/check-plan-paths.js";
import { assemblePlan } from "./assemble-plan.js";
import { checkImports } from "./check-imports.js";
import { type MendedOutline, mendOutline, type Source } from "./mend-outline.js";
import { outlineSchema } from "./outline-schema.js";
import { dialectOf, isIndex, namingOf, plannedTests } from "./place-tests.js";
import { type PlanParts, planDocument, testNamesPrompt } from "./plan-document.js";
import { didYouMean, existingPath, similarPaths } from "./similar-paths.js";
import type { SprintSurvey } from "./sprint-survey.js";

interface Proposal {
  document: object;
  doubts: string[];
}

/** A planner's outline, or a whole bridge plan, as a plan that has passed every check. */
export function readPlannerReply(planning: SprintSurvey, text: string): Checked<Proposal> {
  const json = readJsonReply(text);
  if ("problem" in json) return { problems: [json.problem] };

  const fields = fieldsOf(json.value);
  if (Array.isArray(fields.steps)) {
    const heading = { $schema: "bridge-plan-v1", id: "plan_proposed", status: "pending" };
    const { value, diagnostics } = readPlan(
      JSON.stringify({ context: { objective: planning.sprint.title }, ...fields, ...heading }),
      "plan",
    );
    if (value === undefined)
      return { problems: diagnostics.filter(({ severity }) => severity === "error").map(describe) };
    const placed = mendPlanPaths(planning, value);
    const adopted = "value" in placed ? adoptPlan(planning, placed.value) : placed;
    return "value" in adopted ? check(planning, adopted.value, adopted.value.steps, []) : adopted;
  }

  const outline = outlineSchema.safeParse(json.value);
  if (!outline.success) {
    return {
      problems: outline.error.issues.map(
        ({ path }) => `"${path.join(".") || "files"}" is missing, empty or not in the form that was asked for.`,
      ),
    };
  }
  const mended = mendOutline(planning, outline.data);
  if ("problems" in mended) return mended;
  const parts = assemblePlan(planning, mended.value);
  // The rest of these prompts is our own words, and the project's code.
  const tasks = new Map(mended.value.sources.map(({ path, task }) => [path, task]));
  const worded = parts.steps.map((step) => ({ ...step, prompt: tasks.get(step.file_output ?? "") ?? "" }));
  return check(planning, parts, worded, doubtOutline(planning, mended.value));
}

function check(planning: SprintSurvey, parts: PlanParts, worded: Step[], doubts: string[]): Checked<Proposal> {
  const document = planDocument(planning, parts);
  const { value, diagnostics } = readPlan(JSON.stringify(document), "plan");
  const faults = [...diagnostics, ...(value ? checkPlanPaths(value, { root: planning.folder }) : [])];
  if (faults.length > 0) return { problems: faults.map(describe) };
  const imports = checkImports(planning, worded);
  if (imports.problems.length > 0) return { problems: imports.problems };
  return { value: { document, doubts: [...doubts, ...imports.doubts] } };
}

function describe({ message, fix }: Diagnostic): string {
  return fix === undefined ? message : `${message} (${fix})`;
}

/** Takes over a whole bridge plan that a planner wrote, seeing to it that its tests come first and are named. */
function adoptPlan(planning: SprintSurvey, plan: Plan): Checked<PlanParts> {
  const { sprint } = planning;
  const writers = plan.steps.filter((step) => step.file_output !== undefined);
  const tests = writers.filter((step) => isTestFile(step.file_output ?? ""));
  const code = new Set(writers.filter((step) => !tests.includes(step)).map(({ id }) => id));
  if (writers.length === 0) return { problems: ['No step has a "file_output", so the plan would change nothing.'] };
  if (tests.length === 0 && sprint.criteria.some(({ method }) => method === "test")) {
    return { problems: ["No step writes a test file. The first step must write the sprint's tests."] };
  }
  const main = tests.find(({ type }) => type === "code_generation") ?? tests[0];
  const home = main?.file_output ?? "";
  const proposed = plan.criteria_tests.map(({ criterion, tests: [name = ""] }) => ({ criterion, name }));
  const planned = plannedTests(planning, home, namingOf(home), proposed);

  const mend = (step: Step): Step => {
    const description = plainLine(step.description, 200);
    if (code.has(step.id)) {
      return { ...step, description, depends_on: [...new Set([...tests.map(({ id }) => id), ...step.depends_on])] };
    }
    if (!tests.includes(step)) return { ...step, description };
    const prompt = step === main && planned.length > 0 ? `${step.prompt}\n\n${testNamesPrompt(planned)}` : step.prompt;
    return { ...step, description, prompt, depends_on: step.depends_on.filter((id) => !code.has(id)) };
  };
  const { files_context, constraints } = plan.context;
  return {
    value: {
      steps: plan.steps.map(mend),
      filesContext: files_context,
      constraints,
      testsChanged: plan.tests_changed,
      tests: planned,
      summary: plan.summary,
    },
  };
}

/** Sees to it that each file that a whole plan modifies or refers to exists, or is created by the plan. */
function mendPlanPaths(planning: SprintSurvey, plan: Plan): Checked<Plan> {
  const created = new Set([
    ...namedNewSources(planning).filter((file) => plan.steps.some(({ file_output }) => file_output === file)),
    ...plan.steps.flatMap(({ type, file_output }) =>
      type === "code_modification" || file_output === undefined ? [] : path.posix.normalize(file_output),
    ),
  ]);
  const problems: string[] = [];
  const renamed = new Map<string, string>();
  function mend(file: string, use: string): string {
    const tidy = path.posix.normalize(file);
    if (created.has(tidy) || existsSync(path.resolve(planning.folder, file))) return file;
    const meant = existingPath(planning, tidy);
    if (meant === undefined)
      problems.push(`${file} ${use}, but does not exist.${didYouMean(similarPaths(planning, tidy))}`);
    else renamed.set(file, meant);
    return meant ?? file;
  }

  const mended = plan.steps.map((step): Step => {
    if (step.type !== "code_modification" || step.file_output === undefined) return step;
    return { ...step, file_output: mend(step.file_output, 'is to be modified (a new file needs "code_generation")') };
  });
  const context = Object.entries(plan.context.files_context).map(
    ([file, mark]) => [mend(file, 'is in "files_context"'), mark] as const,
  );
  if (problems.length > 0) return { problems };

  const respell = (text: string): string => text.replace(/[\w./-]{0,200}\w/g, (word) => renamed.get(word) ?? word);
  const steps = mended.map((step) => ({
    ...step,
    description: respell(step.description),
    prompt: respell(step.prompt),
  }));
  return { value: { ...plan, steps, context: { ...plan.context, files_context: Object.fromEntries(context) } } };
}

/** Where an outline seems to miss the sprint. These are guesses, so the planner hears them once and then decides. */
function doubtOutline(planning: SprintSurvey, { sources }: MendedOutline): string[] {
  const { task, files } = planning;
  const planned = sources.map(({ path }) => path);
  const forgotten = namedNewSources({ task, files }).filter(
    (file) => !planned.some((path) => `/${path}`.endsWith(`/${file}`)),
  );
  const nameless = sources.filter(({ path, names }) => dialectOf(path) && !files.has(path) && names.length === 0);
  const lookalikes = planned
    .filter((path) => !files.has(path) && !task.includes(path))
    .flatMap((path) => {
      const meant = didYouMean(similarPaths(planning, path));
      return meant ? `${path} does not exist.${meant} Keep the path only if it is a new file.` : [];
    });
  return [
    ...lookalikes,
    ...(planning.smallBuilder ? [] : sources.flatMap((source) => forgottenIndex(planning, source, planned))),
    ...forgotten.map((file) => `The sprint names ${file}, which does not exist and is not in "files".`),
    ...nameless.map(({ path }) => `${path} has no "exports". Give each as a name with its parameters.`),
  ];
}

/** An index that passes a file's names on one by one does not pass on a new one. */
function forgottenIndex({ files }: SprintSurvey, { path, names }: Source, planned: string[]): string[] {
  const old = files.get(path);
  const added = old ? names.filter((name) => !name.startsWith("_") && !mentions(old.text, name)) : [];
  if (added.length === 0) return [];
  const index = [...files.values()].find(
    (file) =>
      isIndex(file.path) &&
      !file.isTest &&
      !planned.includes(file.path) &&
      findImports(file.path, file.text).some(
        (imported) => imported.names.length > 0 && resolveImport(file.path, imported.module, files) === path,
      ),
  );
  return index ? [`${index.path} lists the public names of ${path}. Add it to "files" if ${added[0]} is one.`] : [];
}
