import { type Diagnostic, error, hasErrors, warning } from "../diagnostic.js";
import type { Reading } from "../reading.js";
import { checkTemplate, unlessRefused } from "./check-template.js";
import { findFirst, type MissionFile, type MissionFiles } from "./mission-schema.js";
import { type Mission, type MissionStep, readMission } from "./read-mission.js";
import { listReferences, readTemplate } from "./read-template.js";

/** A mission's runtime file, with every template that it leads to. */
export function checkMission(text: string, file: string, files: MissionFiles): Reading<Mission> {
  const reading = readMission(text, file);
  const mission = reading.value;
  if (mission === undefined) return reading;
  const prompts = mission.steps.map(({ prompt }) => prompt ?? "");
  const ofSteps = mission.steps.flatMap((step) =>
    unlessRefused(() => {
      const found = findFirst(files, step.templates);
      prompts.push(found?.text ?? "");
      if (found !== undefined) return [...checkTemplate(found, files), ...checkFit(mission, step, found)];
      if (step.templates.length === 0) return [];
      const details = { ...reading.locate(step.path), fix: `write ${step.templates[0]}, or give the step a prompt` };
      return [warning("missing_template", `step ${step.id} has no template`, details)];
    }),
  );
  const used = new Set([
    ...prompts.flatMap(listReferences).map(({ file }) => file),
    ...mission.steps.flatMap(({ templates }) => templates),
  ]);
  const unused = files
    .contentTemplates()
    .filter(({ name }) => !used.has(name))
    .map(({ name, file }) =>
      warning("unused_template", "no command template refers to this", {
        file,
        fix: `refer to it as ../${name}, or remove it`,
      }),
    );
  const diagnostics = [...reading.diagnostics, ...ofSteps, ...unused];
  return { ...reading, value: hasErrors(diagnostics) ? undefined : mission, diagnostics };
}

/** Whether a template is written for the step that uses it. */
function checkFit({ key, steps }: Mission, step: MissionStep, { text, file }: MissionFile): Diagnostic[] {
  const { value: template, locate } = readTemplate(text, file);
  if (template === undefined) return [];
  const sharers = steps.filter(({ templates }) => templates[0] === step.templates[0]).map(({ id }) => id);
  const names = [
    ["step_id", sharers],
    ["mission", [key]],
  ] as const;
  const earlier = steps.slice(0, steps.indexOf(step)).map(({ id }) => id);
  return [
    ...names.flatMap(([field, expected]) => {
      const given = template[field];
      if (given === undefined || expected.some((name) => name === given)) return [];
      return [
        warning("template_mismatch", `${field} is ${given}`, { ...locate([field]), fix: `make it ${expected[0]}` }),
      ];
    }),
    ...template.deliverables.flatMap(({ reopens }, index) => {
      if (reopens === undefined || earlier.includes(reopens)) return [];
      const details = { ...locate(["deliverables", index, "reopens"]), fix: "name an earlier step" };
      return [error("unknown_step", `${reopens} is not a step before ${step.id}`, details)];
    }),
  ];
}
