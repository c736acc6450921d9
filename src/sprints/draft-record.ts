import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { parseJson } from "../formats/json/parse-json.js";
import { readTextIfPresent } from "../workspace/read-text.js";

/** A contract as JSON, typed as far as keeping it in step with its feature needs. */
export const draftSchema = z.looseObject({
  contractId: z.string(),
  sprintNumber: z.number(),
  dependsOn: z.array(z.string()),
  features: z.array(z.string()),
  successCriteria: z.array(z.looseObject({ criterionId: z.string() })),
});

const recordSchema = z.object({
  format: z.literal("specproof-drafts-v1"),
  specVersion: z.number(),
  /** Each feature's hash, by its id. */
  features: z.record(z.string(), z.string()),
  drafts: z.array(draftSchema),
});

export type Draft = z.infer<typeof draftSchema>;

/** What a spec was, and what was drafted from it, when its sprints were last written: the base of a three-way merge. */
export type DraftRecord = z.infer<typeof recordSchema>;

export function draftRecordFile(specId: string): string {
  return `.bober/drafts/${specId}.json`;
}

export function readDraftRecord(root: string, specId: string): DraftRecord | undefined {
  const file = draftRecordFile(specId);
  const text = readTextIfPresent(root, file);
  if (text === undefined) return undefined;
  const record = recordSchema.safeParse(parseJson(text, file).value);
  if (record.success) return record.data;
  const fix = "restore it, or delete it; contracts that differ from their features then count as written by hand";
  throw new Refusal(error("unreadable_drafts", `${file} is damaged, or from a newer specproof`, { file, fix }));
}
