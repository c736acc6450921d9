import type { SettingsFile } from "../formats/settings/settings-schema.js";
import type { ProjectFiles } from "../workspace/project-files.js";

/** What a revision's tests need around them. Plain data. */
export interface Needs {
  /** The commands that ready an empty database. */
  prepare: { command: string; folder: string; detected: boolean }[];
}

export async function readNeeds(_files: ProjectFiles, settings: SettingsFile | undefined): Promise<Needs> {
  return { prepare: settings?.prepare ? [{ command: settings.prepare, folder: ".", detected: false }] : [] };
}
