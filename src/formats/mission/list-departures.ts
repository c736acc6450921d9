import type { Finding, Path } from "../reading.js";
import { shown } from "../rules/shown.js";
import type { MissionDocument } from "./mission-schema.js";
import type { WrittenStep } from "./read-mission.js";

const planSteps = "specify, research, plan, review";

const departure = (code: string, path: Path, message: string, fix: string): Finding => ({
  severity: "warning",
  code,
  path,
  message,
  fix,
});

/** Where a mission that can be walked departs from its definition. `walk` is its steps in order. */
export function listDepartures(document: MissionDocument, walk: WrittenStep[], file: string): Finding[] {
  const found = [...checkHeading(document, file), ...checkFields(document), ...checkChain(document, walk)];
  const ids = walk.map(({ id }) => id).join(", ");
  // A project may give `plan` other steps; the one that ships has exactly these.
  if (/(^|\/)assets\/missions\/plan\/[^/]+$/.test(file) && ids !== planSteps) {
    found.push(departure("plan_steps", ["mission"], `the plan mission's steps are ${ids}`, `use ${planSteps}`));
  }
  return found;
}

function checkHeading({ mission: { key, title, name, runtime } }: MissionDocument, file: string): Finding[] {
  const found: Finding[] = [];
  const folder = /(?:^|\/)missions\/([^/]+)\/[^/]+$/.exec(file)?.[1] ?? key;
  if (folder !== key) {
    const message = `the key is ${shown(key)}, but the mission is found by its folder, ${folder}`;
    found.push(departure("key_mismatch", ["mission", "key"], message, `make it ${folder}`));
  }
  if ((title ?? name) === undefined) {
    found.push(departure("missing_field", ["mission"], "the mission has no title or name", "add one, as text"));
  }
  if ((runtime?.step_transition ?? "manual") !== "manual") {
    const message = `step_transition is ${shown(runtime?.step_transition)}, but only \`next\` advances a step`;
    found.push(departure("unknown_value", ["mission", "runtime", "step_transition"], message, "use manual"));
  }
  return found;
}

function checkFields({ mission, steps = [] }: MissionDocument): Finding[] {
  const missing = (path: Path, id: string, key: string): Finding =>
    departure("missing_field", path, `step ${id} has no ${key}`, "add it");
  const nested = mission.steps ?? [];
  const found = [
    ...nested.flatMap((step, index) =>
      (["name", "order"] as const)
        .filter((key) => step[key] === undefined)
        .map((key) => missing(["mission", "steps", index], step.id, key)),
    ),
    ...steps.flatMap(({ id, title }, index) => (title === undefined ? [missing(["steps", index], id, "title")] : [])),
  ];
  const [inner, outer] = [nested, steps].map((list) =>
    list
      .map(({ id }) => id)
      .sort()
      .join(),
  );
  if (inner && outer && inner !== outer) {
    const message = "mission.steps and steps list different steps; the top-level list is used";
    found.push(departure("steps_disagree", ["steps"], message, "make them agree, or keep one list"));
  }
  return found;
}

/** The shape with steps under `mission` promises a numbered chain. The other allows any graph. */
function checkChain({ mission }: MissionDocument, walk: WrittenStep[]): Finding[] {
  const found: Finding[] = [];
  for (const [index, { id, order, depends_on, path }] of walk.entries()) {
    const before = walk[index - 1]?.id;
    if (order !== undefined && order !== index + 1) {
      const message = `step ${id} has order ${order}, but is step ${index + 1} of the walk`;
      found.push(departure("step_order", [...path, "order"], message, "number the steps from 1, with no gap"));
    }
    if (mission.steps?.length && before !== undefined && !depends_on.includes(before)) {
      const message = `step ${id} does not depend on ${before}, the step before it`;
      found.push(departure("broken_chain", [...path, "depends_on"], message, `add ${before} to its depends_on`));
    }
  }
  const [terminal, last] = [mission.runtime?.terminal_step, walk.at(-1)?.id];
  const at = ["mission", "runtime", "terminal_step"];
  if (terminal === undefined && mission.steps?.length) {
    found.push(departure("missing_field", at, "runtime.terminal_step is missing", `add it, as ${last}`));
  } else if (terminal !== undefined && terminal !== last) {
    found.push(departure("unreachable_step", at, `the steps after ${terminal} are never reached`, `make it ${last}`));
  }
  return found;
}
