import path from "node:path";
import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { pathInside } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeJson } from "../workspace/write-atomically.js";

const version = 1;

const progressSchema = z.looseObject({
  version: z.literal(version),
  completed: z.array(z.object({ step: z.string(), agent: z.optional(z.string()) })),
  answers: z.array(z.object({ input: z.string(), answer: z.string() })),
  setback: z.optional(
    z.object({ step: z.string(), result: z.enum(["failed", "blocked"]), agent: z.optional(z.string()) }),
  ),
  /** `hash` is of the step's deliverables when `review`, a file of the feature, sent it back. */
  reopened: z.optional(z.object({ step: z.string(), review: z.string(), hash: z.string() })),
});

export type MissionProgress = z.output<typeof progressSchema>;

export const noProgress: MissionProgress = { version, completed: [], answers: [] };

const fileIn = (folder: string): string => `${folder}/specproof-progress.json`;

/** Undefined for a feature that another tool made. */
export function readProgress(root: string, folder: string): MissionProgress | undefined {
  const file = fileIn(folder);
  const text = readTextIfPresent(root, file);
  if (text === undefined) return undefined;
  const { value } = parseJson(text, file);
  const { data } = progressSchema.safeParse(value);
  if (data !== undefined) return data;
  throw new Refusal(
    Number(fieldsOf(value).version) > version
      ? error("newer_version", "this progress is from a newer specproof", { file, fix: "update specproof" })
      : error("damaged_progress", "this progress cannot be read", {
          file,
          fix: "restore it, or delete it to have the open step worked out from the feature's files",
        }),
  );
}

export function writeProgress(root: string, folder: string, progress: MissionProgress): void {
  writeJson(insideProject(root, fileIn(folder)), progress);
}

/** The absolute path of a feature's file, unless a link takes it out of the project. */
export function insideProject(root: string, file: string): string {
  if (pathInside(root, file) !== undefined) return path.join(root, file);
  throw new Refusal(error("path_outside", `${file} leads out of the project`, { file, fix: "replace the link" }));
}
