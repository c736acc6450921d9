import { plainLine } from "../../../formats/plain-text.js";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import { isTestFile } from "../../../proof/is-test-file.js";
import { plannedTests } from "./dialect.js";
import { namingOf } from "./dialect-of.js";
import { type PlanParts, testNamesPrompt } from "./plan-document.js";
import type { Checked, Planning } from "./planning.js";

/** Takes over a whole bridge plan that a planner wrote, seeing to it that its tests come first and are named. */
export function adoptPlan(planning: Planning, plan: Plan): Checked<PlanParts> {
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
