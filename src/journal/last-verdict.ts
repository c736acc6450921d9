import path from "node:path";
import * as z from "zod/mini";
import { type Diagnostic, Refusal, warning } from "../formats/diagnostic.js";
import { parseJson } from "../formats/json/parse-json.js";
import { verdicts } from "../formats/verdict.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { objectId } from "./events.js";

const folder = ".rstack/verify";
const file = `${folder}/last.json`;

const recordSchema = z.object({
  version: z.literal(1),
  verdict: z.enum(verdicts),
  at: z.string(),
  base: objectId,
  /** `--base`, as it was typed. */
  baseGiven: z.optional(z.string()),
  tree: objectId,
  /** Left out of the tree, like bookkeeping: a contract outside .rstack, and its validation.json. */
  ignored: z.array(z.string()),
  contract: z.optional(z.string()),
  spec: z.optional(z.string()),
  /** What a reader must know beside the verdict. */
  caveat: z.optional(z.string()),
  checks: z.array(z.object({ name: z.string(), status: z.enum(["PASS", "WARN", "FAIL"]), evidence: z.string() })),
});

export type VerdictRecord = z.output<typeof recordSchema>;

export function writeLastVerdict(root: string, record: Omit<VerdictRecord, "version">): void {
  writeAtomically(path.join(root, folder, ".gitignore"), "*\n");
  writeAtomically(path.join(root, file), `${JSON.stringify({ version: 1, ...record }, null, 2)}\n`, 0o600);
}

/** What `verify` last said here. A record that cannot be read is a warning. */
export function readLastVerdict(root: string): { record?: VerdictRecord; diagnostics: Diagnostic[] } {
  try {
    const text = readTextIfPresent(root, file);
    const record = text === undefined ? undefined : recordSchema.safeParse(parseJson(text, file).value).data;
    if (text === undefined || record) return { record, diagnostics: [] };
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
  }
  const message = "the last verdict is damaged, or from a newer specproof";
  return { diagnostics: [warning("unreadable_verdict", message, { file, fix: "run: specproof verify" })] };
}
