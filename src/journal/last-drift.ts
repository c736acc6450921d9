import path from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../formats/json/parse-json.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { objectId } from "./events.js";

const folder = ".rstack/verify";
const file = `${folder}/drift.json`;

const state = z.enum(["kept", "failed", "untested", "reworded"]);
const recordSchema = z.object({
  version: z.literal(1),
  at: z.string(),
  base: objectId,
  tree: objectId,
  /** Of the specs and records, which are no part of `tree`. */
  promises: z.string(),
  criteria: z.array(z.object({ id: z.string(), source: z.optional(z.string()), spec: z.string(), state })),
});

export type DriftState = z.output<typeof state>;
export type DriftRecord = z.output<typeof recordSchema>;

export function writeLastDrift(root: string, record: Omit<DriftRecord, "version" | "at">): void {
  const whole = recordSchema.parse({ version: 1, at: new Date().toISOString(), ...record });
  writeAtomically(path.join(root, folder, ".gitignore"), "*\n");
  writeAtomically(path.join(root, file), `${JSON.stringify(whole, null, 2)}\n`, 0o600);
}

/** What `drift` last found here. A record that cannot be read counts as none, since the next `drift` makes it again. */
export function readLastDrift(root: string): DriftRecord | undefined {
  const text = readTextIfPresent(root, file);
  return text === undefined ? undefined : recordSchema.safeParse(parseJson(text, file).value).data;
}
