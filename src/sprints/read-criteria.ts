import { existsSync } from "node:fs";
import path from "node:path";
import { accept } from "../formats/reading.js";
import { specCriteria } from "../formats/spec/list-criteria.js";
import { readSpec } from "../formats/spec/read-spec.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { readSprintContract } from "../formats/sprint/read-sprint-contract.js";
import type { Criterion } from "../formats/verdict.js";
import { holdToBase } from "../proof/criteria/hold-to-base.js";
import type { ProofOptions } from "../proof/judgement.js";
import { type ProjectFiles, revisionFiles } from "../workspace/project-files.js";
import { findSpec, listSpecs } from "./find-spec.js";
import { contractsFolder, readContracts } from "./read-contracts.js";

/** The criteria of a spec, named by its id or project-relative path, as the base has them where it does. */
export async function readCriteria(
  root: string,
  base: string,
  idOrPath: string,
): Promise<{ criteria: Criterion[]; weakened: string[]; spec?: ProofOptions["spec"] }> {
  const onBase = await revisionFiles(root, base);
  const deleted = existsSync(path.resolve(root, idOrPath)) ? undefined : await onBase.read(idOrPath);
  if (deleted !== undefined) return holdToBase(await criteriaOn(onBase, accept(readSpec(deleted, idOrPath))), []);

  const { file, spec } = findSpec(root, idOrPath);
  const contracts = readContracts(root, spec).contracts.map(({ contract }) => contract);
  const earlier = await specOn(onBase, file, spec.specId);
  const held = holdToBase(earlier ? await criteriaOn(onBase, earlier) : [], specCriteria(spec, contracts));
  return { ...held, spec: identifySpec(root, spec.specId, held.criteria) };
}

/** What tells this spec's `spec:` comments from those of the project's other specs. */
export function identifySpec(root: string, id: string, criteria: readonly Criterion[]): ProofOptions["spec"] {
  const others = listSpecs(root).specs.flatMap(({ spec }) => (spec.specId === id ? [] : specCriteria(spec, [])));
  const taken = new Set(others.map((criterion) => criterion.id));
  const shared = criteria.filter(({ testIds }) => testIds.some((ids) => taken.has(ids.join("/"))));
  return { id, sharedIds: shared.map((criterion) => criterion.id) };
}

/** By its path, else by its id, so that renaming the file sheds nothing. */
async function specOn({ paths, read }: ProjectFiles, file: string, specId: string): Promise<Spec | undefined> {
  for (const candidate of [file, ...jsonIn(paths, ".bober/specs")]) {
    const text = await read(candidate);
    const spec = text === undefined ? undefined : readSpec(text, candidate).value;
    if (spec && (candidate === file || spec.specId === specId)) return spec;
  }
  return undefined;
}

async function criteriaOn({ paths, read }: ProjectFiles, spec: Spec): Promise<Criterion[]> {
  const contracts = new Map(spec.inlineContracts.map((contract) => [contract.contractId, contract]));
  for (const file of jsonIn(paths, contractsFolder)) {
    const contract = readSprintContract((await read(file)) ?? "", file).value;
    if (contract) contracts.set(contract.contractId, contract);
  }
  return specCriteria(spec, [...contracts.values()]);
}

function jsonIn(paths: readonly string[], folder: string): string[] {
  return paths.filter((file) => path.posix.dirname(file) === folder && file.endsWith(".json"));
}
