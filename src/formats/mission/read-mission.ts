import path from "node:path";
import { type Finding, type Path, type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { checkDependencies, checkUnique } from "../rules/check-dependencies.js";
import { withoutNulls } from "../rules/read-document.js";
import { shown, suggestChoice } from "../rules/suggest-choice.js";
import { parseYaml } from "../yaml/parse-yaml.js";
import { type MissionDocument, missionSchema, type StepEntry } from "./mission-schema.js";

const maxSteps = 200;

export interface MissionStep {
  id: string;
  title: string;
  description: string;
  dependsOn: string[];
  /** Written in the YAML, in place of a template. */
  prompt?: string;
  /** Where its template may be, from the mission's folder. None for a step that has only a `prompt`. */
  templates: string[];
  inputs: string[];
  /** Where it is written. */
  path: Path;
}

export interface Mission {
  key: string;
  title: string;
  /** In the order that they are walked, ending with the terminal step. */
  steps: MissionStep[];
}

interface WrittenStep extends StepEntry {
  path: Path;
}

/** Reads mission-runtime.yaml in either shape. Templates are not looked at. */
export function readMission(text: string, file: string): Reading<Mission> {
  const yaml = parseYaml(text, file);
  if (yaml.value === undefined) return withFindings<Mission>(yaml, [], undefined);
  const { value: document, findings } = applySchema(missionSchema, withoutNulls(yaml.value), { severity: "error" });
  if (document === undefined) return withFindings<Mission>(yaml, findings, undefined);

  const written = mergeSteps(document);
  const faults = [...checkSteps(document, written), ...checkRuntime(document, written)];
  if (faults.length > 0) return withFindings<Mission>(yaml, faults, undefined);

  const { key, title, name, runtime } = document.mission;
  const walk = inWalkingOrder(written);
  const last = walk.findIndex(({ id }) => id === runtime?.terminal_step);
  const folder = runtime?.prompt_template_dir ?? "command-templates";
  const steps = walk.slice(0, last < 0 ? undefined : last + 1).map((step) => toStep(step, folder));
  return withFindings(yaml, listDepartures(document, walk, file), { key, title: title ?? name ?? key, steps });
}

/** Of a step that is written in both shapes, the top-level entry counts, and the other fills its gaps. */
function mergeSteps({ mission, steps }: MissionDocument): WrittenStep[] {
  const nested = (mission.steps ?? []).map((step, index) => ({ ...step, path: ["mission", "steps", index] }));
  if (!steps?.length) return nested;
  const twins = new Map(nested.map((step) => [step.id, step]));
  return steps.map((step, index) => {
    const twin = twins.get(step.id);
    const both = (key: "depends_on" | "requires_inputs"): string[] =>
      step[key].length > 0 ? step[key] : (twin?.[key] ?? []);
    const lists = { depends_on: both("depends_on"), requires_inputs: both("requires_inputs") };
    return { ...twin, ...step, ...lists, path: ["steps", index] };
  });
}

function checkSteps({ mission, steps: topLevel }: MissionDocument, steps: WrittenStep[]): Finding[] {
  const whole = { severity: "error" as const, path: ["mission"] };
  if (steps.length === 0) {
    return [{ ...whole, code: "no_steps", message: "the mission has no steps", fix: "list them under steps" }];
  }
  if (steps.length > maxSteps) {
    return [{ ...whole, code: "too_many", message: `${steps.length} steps are over the limit of ${maxSteps}` }];
  }
  const twins = topLevel?.length ? (mission.steps ?? []) : [];
  const graph = steps.map(({ id, depends_on, path }) => ({
    id,
    dependsOn: depends_on,
    idPath: [...path, "id"],
    listPath: [...path, "depends_on"],
  }));
  return [
    ...checkDependencies("step", graph),
    ...checkUnique(
      "step",
      twins.map(({ id }, index) => ({ id, idPath: ["mission", "steps", index, "id"] })),
    ),
  ];
}

function checkRuntime({ mission: { runtime = {} } }: MissionDocument, steps: WrittenStep[]): Finding[] {
  const rules = [
    { key: "loop_type", code: "unsupported_loop", what: "a loop that specproof runs", allowed: ["sequential"] },
    { key: "terminal_step", code: "unknown_step", what: "one of the steps", allowed: steps.map(({ id }) => id) },
  ] as const;
  return rules.flatMap(({ key, code, what, allowed }): Finding[] => {
    const given = runtime[key];
    if (given === undefined || allowed.some((choice) => choice === given)) return [];
    const message = `${key} ${shown(given)} is not ${what}`;
    return [
      { severity: "error", code, path: ["mission", "runtime", key], message, fix: suggestChoice(given, allowed) },
    ];
  });
}

/** A step comes after what it depends on; `order`, then the place in the list, settles the rest. */
function inWalkingOrder(steps: WrittenStep[]): WrittenStep[] {
  const waiting = steps
    .map((step, index) => ({ step, rank: step.order ?? index + 1 }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ step }) => step);
  const walk = new Map<string, WrittenStep>();
  while (waiting.length > 0) {
    const ready = waiting.findIndex(({ depends_on }) => depends_on.every((id) => walk.has(id)));
    for (const step of waiting.splice(ready, 1)) walk.set(step.id, step);
  }
  return [...walk.values()];
}

function toStep(step: WrittenStep, folder: string): MissionStep {
  const { id, prompt, prompt_template: named } = step;
  const usual = prompt === undefined ? [`${folder}/${id}.md`] : [];
  const templates = named === undefined ? usual : [`${folder}/${named}`, named, `templates/${named}`];
  return {
    id,
    title: step.title ?? step.name ?? id,
    description: step.description ?? "",
    dependsOn: step.depends_on,
    prompt,
    templates: templates.map((file) => path.posix.normalize(file.replaceAll("\\", "/"))),
    inputs: step.requires_inputs,
    path: step.path,
  };
}

const planSteps = "specify, research, plan, review";

const departure = (code: string, path: Path, message: string, fix: string): Finding => ({
  severity: "warning",
  code,
  path,
  message,
  fix,
});

/** Where a mission that can be walked departs from its definition. `walk` is its steps in order. */
function listDepartures(document: MissionDocument, walk: WrittenStep[], file: string): Finding[] {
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
