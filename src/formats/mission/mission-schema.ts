import path from "node:path";
import * as z from "zod/mini";
import { filledText, ifValid, listOf, safeId } from "../rules/fields.js";

/** A path that stays below the folder that it starts from, on any system. */
export const innerPath = filledText.check(
  z.refine((given) => !path.win32.isAbsolute(given) && !/^\w:|\0/.test(given) && !given.split(/[\\/]/).includes(".."), {
    error: "a relative path with no ..",
    params: { code: "path_outside" },
  }),
);

const stepSchema = z.object({
  id: safeId,
  name: ifValid(filledText),
  title: ifValid(filledText),
  description: ifValid(z.string()),
  order: z.optional(z.number()),
  depends_on: listOf(z.string()),
  prompt: z.optional(filledText),
  prompt_template: z.optional(innerPath),
  requires_inputs: listOf(filledText),
});

const runtimeSchema = z.object({
  loop_type: z.optional(z.string()),
  step_transition: z.optional(z.string()),
  prompt_template_dir: z.optional(innerPath),
  terminal_step: z.optional(z.string()),
});

/** Steps are under `mission`, at the top level, or in both places. */
export const missionSchema = z.object({
  mission: z.object({
    key: safeId,
    name: ifValid(filledText),
    title: ifValid(filledText),
    description: ifValid(z.string()),
    steps: z.optional(z.array(stepSchema)),
    runtime: z.optional(runtimeSchema),
  }),
  steps: z.optional(z.array(stepSchema)),
});

export type MissionDocument = z.output<typeof missionSchema>;
export type StepEntry = z.output<typeof stepSchema>;

export interface MissionFile {
  /** Project-relative. */
  file: string;
  text: string;
  builtIn: boolean;
}

/** The files of one mission, named from its folder. */
export interface MissionFiles {
  find(name: string): MissionFile | undefined;
  /** Those in its own `templates/`. */
  contentTemplates(): { name: string; file: string }[];
}

export function findFirst(files: MissionFiles, names: string[]): MissionFile | undefined {
  return names.reduce<MissionFile | undefined>((found, name) => found ?? files.find(name), undefined);
}
