import path from "node:path";
import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { parseJson } from "../formats/json/parse-json.js";
import { slugOf } from "../formats/slug-of.js";
import type { Criterion, CriterionResult } from "../formats/verdict.js";
import { meaningOf } from "../proof/criteria/hold-to-base.js";
import { readRules } from "../proof/gates/read-rules.js";
import { addFile } from "../workspace/commit-tree.js";
import { tryGit } from "../workspace/git.js";
import { pathInside } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { listJsonFiles } from "./find-spec.js";
import { currentCriteria, type SpecHome } from "./read-criteria.js";

export const proofsFolder = ".bober/proofs";

const recordSchema = z.object({
  version: z.literal(1),
  /** A PlanSpec's id, or the folder's name of another tool's spec. */
  specId: z.string(),
  /** Where the wording lives: a PlanSpec's file, or that folder. */
  spec: z.string(),
  criteria: z.array(
    z.object({ id: z.string(), source: z.optional(z.string()), wording: z.string(), tests: z.array(z.string()) }),
  ),
});

/** What was once shown, and by which tests. It is committed, so it outlives a squash and a clone. */
export type ProofRecord = z.infer<typeof recordSchema>;

export const wordingOfCriterion = ({ text }: Pick<Criterion, "text">): string => hashOf(meaningOf(text)).slice(0, 16);

/** The record's text, or none if no test showed anything. It holds the wording of the spec itself, which a contract may restate. */
export async function recordText(
  root: string,
  home: SpecHome,
  results: readonly CriterionResult[],
): Promise<string | undefined> {
  const promised = (await currentCriteria(root, home)) ?? [];
  const criteria = results.flatMap(({ id, source, text, state, tests, trials }) => {
    const passed = trials?.filter(({ after }) => after === "passed").map(({ test }) => test) ?? tests;
    if ((state !== "proven" && state !== "held") || passed.length === 0) return [];
    const same = promised.find((one) => one.id === id) ?? promised.find((one) => source && one.source === source);
    return { id, source, wording: wordingOfCriterion(same ?? { text }), tests: [...new Set(passed)] };
  });
  const record: ProofRecord = { version: 1, ...home, criteria };
  return criteria.length > 0 ? `${JSON.stringify(record, null, 2)}\n` : undefined;
}

/** A sprint's tree with the record of its proof, unless the project has turned records off or ignores their folder. */
export async function withProofRecord(
  root: string,
  tree: string,
  contractId: string,
  text: string | undefined,
): Promise<string> {
  const file = `${proofsFolder}/${contractId}.json`;
  if (text === undefined || !(await readRules(root, tree)).recordProofs) return tree;
  const isIgnored = (await tryGit(root, ["check-ignore", "--quiet", file])).ok;
  return isIgnored ? tree : addFile(root, tree, file, text);
}

/** Writes what `verify` saw of a spec, and gives the file. */
export async function recordVerified(
  root: string,
  home: SpecHome,
  results: readonly CriterionResult[],
): Promise<string | undefined> {
  const text = await recordText(root, home, results);
  if (text === undefined) return undefined;
  // Two tools' folders can have one name.
  const file = `${proofsFolder}/${slugOf(home.specId, 60)}-${hashOf(home.spec).slice(0, 6)}.json`;
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));
  writeAtomically(path.join(root, file), text);
  return file;
}

export function readProofRecords(root: string): ProofRecord[] {
  return listJsonFiles(root, proofsFolder).map((file) => {
    const { data } = recordSchema.safeParse(parseJson(readText(root, file), file).value);
    if (data) return data;
    const fix = "restore it from git, or upgrade specproof";
    throw new Refusal(
      error("unreadable_proof", "this record of a proof is damaged, or from a newer version", { file, fix }),
    );
  });
}
