import type { core } from "zod/mini";
import type { BuilderTask } from "./builder/check-builder-contract.js";
import { hasErrors } from "./diagnostic.js";
import type { MissionFiles } from "./mission/mission-schema.js";
import type { Reading } from "./reading.js";
import type { ProjectConfig } from "./spec/read-stored-spec.js";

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
  read(text: string, file: string, surroundings: Surroundings): Promise<Reading<unknown>>;
  definition(): Promise<core.$ZodType>;
}

/** Building a schema takes time, so each is loaded when a file of its format is met. */
export const knownFormats: Format[] = [
  {
    name: "spec",
    title: "PlanSpec",
    place: /\/\.bober\/specs\/[^/]+\.json$/,
    marks: ["specId", "features", "mode", "projectType", "sprints", "clarificationQuestions", "techNotes"],
    closed: true,
    read: async (text, file, { projectConfig }) =>
      (await import("./spec/read-stored-spec.js")).readStoredSpec(text, file, projectConfig()),
    definition: async () => (await import("./spec/spec-definition.js")).specDefinition,
  },
  {
    name: "sprint",
    title: "Sprint contract",
    place: /\/\.bober\/contracts\/[^/]+\.json$/,
    marks: ["specId", "features", "contractId", "successCriteria", "sprintNumber", "definitionOfDone"],
    read: async (text, file) => (await import("./sprint/read-sprint-contract.js")).readSprintContract(text, file),
    definition: async () => (await import("./sprint/sprint-contract-definition.js")).sprintContractDefinition,
  },
  {
    name: "plan",
    title: "Bridge plan",
    place: /\/\.bober\/plans\/[^/]+\.json$/,
    usualName: /[/._-]plan\.json$|\/plan[_-][^/]*\.json$|\/plans\/[^/]+\.json$/,
    marks: ["steps", "context", "rollback_strategy"],
    read: async (text, file) => (await import("./plan/read-plan.js")).readPlan(text, file),
    definition: async () => (await import("./plan/plan-definition.js")).planDefinition,
  },
  {
    name: "builder",
    title: "Builder contract",
    place: /\/builder\.json$/,
    goesByName: true,
    marks: ["task_id", "files_modified", "tests_run", "next_steps", "memory_summary", "stage_summaries"],
    read: async (text, file, { task }) =>
      (await import("./builder/read-builder-contract.js")).readBuilderContract(text, file, task()),
    definition: async () => (await import("./builder/builder-definition.js")).builderDefinition,
  },
  {
    name: "validation",
    title: "Validator contract",
    place: /\/tasks\/[^/]+\/validation\.json$/,
    usualName: /\/validation\.json$/,
    marks: ["task_id", "validator", "checks", "retry_recommendation"],
    read: async (text, file, { task }) =>
      (await import("./validation/read-validation.js")).readValidation(text, file, task().taskId),
    definition: async () => (await import("./validation/read-validation.js")).validationDefinition,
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
    definition: async () => (await import("./mission/read-template.js")).templateSchema,
  },
];
