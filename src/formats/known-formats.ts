import type { core } from "zod/mini";
import { builderDefinition } from "./builder/builder-definition.js";
import type { BuilderTask } from "./builder/check-builder-contract.js";
import { readBuilderContract } from "./builder/read-builder-contract.js";
import { hasErrors } from "./diagnostic.js";
import type { MissionFiles } from "./mission/mission-files.js";
import { planDefinition } from "./plan/plan-definition.js";
import { readPlan } from "./plan/read-plan.js";
import type { Reading } from "./reading.js";
import { type ProjectConfig, readStoredSpec } from "./spec/read-stored-spec.js";
import { specDefinition } from "./spec/spec-definition.js";
import { readSprintContract } from "./sprint/read-sprint-contract.js";
import { sprintContractDefinition } from "./sprint/sprint-contract-definition.js";
import { readValidation } from "./validation/read-validation.js";
import { validationDefinition } from "./validation/validation-definition.js";

/** What a file is judged against, beyond its own text. Each is looked up only if its format asks. */
export interface Surroundings {
  task(): BuilderTask;
  projectConfig(): ProjectConfig;
  /** The files of the mission whose folder this is, given from the checked file's own. */
  missionFiles(folder: string): MissionFiles;
}

export interface Format {
  name: string;
  title: string;
  /** Where such files are kept: a folder walk takes whatever it finds there. */
  place: RegExp;
  /** Names that such files often have elsewhere: a walk takes those whose content agrees. */
  usualName?: RegExp;
  /** Whether `place` settles the format even of a file that is named on its own. */
  goesByName?: boolean;
  /** Keys that tell it from the other JSON formats. */
  marks: string[];
  /** Whether its JSON Schema should refuse other keys. */
  closed?: boolean;
  read(text: string, file: string, surroundings: Surroundings): Reading<unknown> | Promise<Reading<unknown>>;
  definition(): core.$ZodType | Promise<core.$ZodType>;
}

export const knownFormats: Format[] = [
  {
    name: "spec",
    title: "PlanSpec",
    place: /\/\.bober\/specs\/[^/]+\.json$/,
    marks: ["specId", "features", "mode", "projectType", "sprints", "clarificationQuestions", "techNotes"],
    closed: true,
    read: (text, file, { projectConfig }) => readStoredSpec(text, file, projectConfig()),
    definition: () => specDefinition,
  },
  {
    name: "sprint",
    title: "Sprint contract",
    place: /\/\.bober\/contracts\/[^/]+\.json$/,
    marks: ["specId", "features", "contractId", "successCriteria", "sprintNumber", "definitionOfDone"],
    read: readSprintContract,
    definition: () => sprintContractDefinition,
  },
  {
    name: "plan",
    title: "Bridge plan",
    place: /\/\.bober\/plans\/[^/]+\.json$/,
    usualName: /[/._-]plan\.json$|\/plan[_-][^/]*\.json$|\/plans\/[^/]+\.json$/,
    marks: ["steps", "context", "rollback_strategy"],
    read: readPlan,
    definition: () => planDefinition,
  },
  {
    name: "builder",
    title: "Builder contract",
    place: /\/builder\.json$/,
    goesByName: true,
    marks: ["task_id", "files_modified", "tests_run", "next_steps", "memory_summary", "stage_summaries"],
    read: (text, file, { task }) => readBuilderContract(text, file, task()),
    definition: () => builderDefinition,
  },
  {
    name: "validation",
    title: "Validator contract",
    place: /\/tasks\/[^/]+\/validation\.json$/,
    usualName: /\/validation\.json$/,
    marks: ["task_id", "validator", "checks", "retry_recommendation"],
    read: (text, file, { task }) => readValidation(text, file, task().taskId),
    definition: () => validationDefinition,
  },
  {
    name: "settings",
    title: "specproof.yaml",
    place: /\/specproof\.yaml$/,
    goesByName: true,
    marks: [],
    read: async (text, file) => (await import("./settings/read-settings.js")).readSettings(text, file),
    definition: async () => (await import("./settings/settings-schema.js")).settingsSchema,
  },
  {
    name: "mission",
    title: "Mission runtime",
    place: /\/mission-runtime\.yaml$/,
    goesByName: true,
    marks: [],
    read: async (text, file, { missionFiles }) =>
      (await import("./mission/check-mission.js")).checkMission(text, file, missionFiles(".")),
    definition: async () => (await import("./mission/mission-schema.js")).missionSchema,
  },
  {
    name: "template",
    title: "Front matter of a command template",
    place: /\/missions\/[^/]+\/command-templates\/[^/]+\.md$/,
    goesByName: true,
    marks: [],
    async read(text, file, { missionFiles }) {
      const diagnostics = (await import("./mission/check-template.js")).checkTemplate(
        { text, file },
        missionFiles(".."),
      );
      return { value: hasErrors(diagnostics) ? undefined : text, diagnostics, locate: () => ({ file }) };
    },
    definition: async () => (await import("./mission/template-schema.js")).templateSchema,
  },
];
