import { error, Refusal } from "../formats/diagnostic.js";
import { findFirst } from "../formats/mission/mission-schema.js";
import { type Mission, type MissionStep, readMission } from "../formats/mission/read-mission.js";
import { listReferences, readTemplate, type Template } from "../formats/mission/read-template.js";
import { accept } from "../formats/reading.js";
import { safeId } from "../formats/rules/fields.js";
import { suggestChoice } from "../formats/rules/suggest-choice.js";
import { builtInFiles, listMissionKeys, missionFiles } from "../workspace/mission-files.js";

export interface LoadedStep extends MissionStep {
  template: Template;
  /** The file that its prompt comes from. */
  source: string;
  /** The content templates that it refers to. */
  outlines: { written: string; text: string }[];
}

export function loadStep(root: string, mission: LoadedMission, step: MissionStep): LoadedStep {
  const files = missionFiles(root, mission.key);
  const found = findFirst(files, step.templates);
  if (found === undefined && step.templates.length > 0) {
    const fix = `write .kittify/missions/${mission.key}/${step.templates[0]}, or give the step a prompt`;
    throw new Refusal(error("missing_template", `step ${step.id} has no template`, { file: mission.file, fix }));
  }
  const source = found?.file ?? mission.file;
  const own = accept(readTemplate(found?.text ?? "", source));
  const replaced = found?.builtIn === false ? findFirst(builtInFiles(root, mission.key), step.templates) : undefined;
  const template = replaced ? keepGuards(own, accept(readTemplate(replaced.text, replaced.file))) : own;
  const body = [step.prompt, template.body].filter(Boolean).join("\n\n");
  const references = new Map(listReferences(body).map(({ written, file }) => [written, file]));
  const outlines = [...references].flatMap(([written, file]) => {
    const text = files.find(file)?.text;
    return text === undefined ? [] : [{ written, text }];
  });
  return { ...step, template: { ...template, body }, source, outlines };
}

/** Rewording a built-in step keeps the rules of each file that it still lists, and the writing of the spec. */
function keepGuards(own: Template, builtIn: Template): Template {
  const rules = new Map(builtIn.deliverables.map((entry) => [entry.file, entry]));
  const deliverables = own.deliverables.map((entry) => ({ ...rules.get(entry.file), ...entry }));
  return { ...own, deliverables, writes_spec: own.writes_spec ?? builtIn.writes_spec };
}

export interface LoadedMission extends Mission {
  /** Its mission-runtime.yaml. */
  file: string;
}

export function loadMission(root: string, key: string): LoadedMission {
  const found = safeId.safeParse(key).success ? missionFiles(root, key).find("mission-runtime.yaml") : undefined;
  if (found !== undefined) return { ...accept(readMission(found.text, found.file)), key, file: found.file };
  const fix = `${suggestChoice(key, listMissionKeys(root))}, or define it in .kittify/missions/<key>/mission-runtime.yaml`;
  throw new Refusal(error("mission_not_found", `Mission '${key}' not found`, { fix }));
}
