import type { RunView, StepView, TaskView } from "../../actions/view-run.js";

/** A sprint's steps, led by its planner, which the journal lists as a step only until the plan is known. */
export function stepsOf({ attempts }: RunView, task: TaskView): StepView[] {
  const asked = attempts.filter((attempt) => attempt.task === task.id && attempt.step === 0).length;
  if (asked === 0 || task.steps.some(({ id }) => id === 0)) return task.steps;
  return [
    { id: 0, type: "planning", description: "Plan the sprint", dependsOn: [], status: "completed", attempts: asked },
    ...task.steps.map((step) => (step.dependsOn.length > 0 ? step : { ...step, dependsOn: [0] })),
  ];
}
