import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, Refusal } from "../formats/diagnostic.js";
import { accept } from "../formats/reading.js";
import { specCriteria, sprintCriteria } from "../formats/spec/list-criteria.js";
import { readSpec } from "../formats/spec/read-spec.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { readSprintContract } from "../formats/sprint/read-sprint-contract.js";
import type { Criterion } from "../formats/verdict.js";
import { holdToBase } from "../proof/criteria/hold-to-base.js";
import type { ProofOptions } from "../proof/judgement.js";
import { type ProjectFiles, revisionFiles } from "../workspace/project-files.js";
import { findSpec, listSpecs, sourceOf, specFileOf, specsFolder } from "./find-spec.js";
import {
  findForeignSpec,
  foreignCriteria,
  groupForeignSpecs,
  listForeignSpecs,
  noRequirements,
  readForeign,
  readFrom,
} from "./foreign-specs.js";
import { contractsFolder, readContracts } from "./read-contracts.js";

export interface SpecHome {
  specId: string;
  /** A PlanSpec's file, or the folder of another tool's spec. */
  spec: string;
}

/** The criteria of a spec, named by its id or project-relative path, as the base has them where it does. */
export async function readCriteria(
  root: string,
  base: string,
  idOrPath: string,
): Promise<{
  criteria: Criterion[];
  weakened: string[];
  spec?: ProofOptions["spec"];
  home?: SpecHome;
  doubts?: Diagnostic[];
}> {
  const onBase = await revisionFiles(root, base);
  const earlierForeign = groupForeignSpecs(onBase.paths.filter((file) => file.endsWith(".md")));
  const foreign = findForeignSpec(root, idOrPath);
  const { folder } = foreign ?? { folder: idOrPath };
  const was = earlierForeign.find((one) => one.folder === folder || (!foreign && one.files.includes(idOrPath)));
  const named = foreign ?? was;
  if (named) {
    const now = foreign ? await foreignCriteria(foreign, readFrom(root)) : [];
    const held = holdToBase(was ? await foreignCriteria(was, onBase.read) : [], now);
    if (held.criteria.length === 0) throw new Refusal(noRequirements(named));
    // Every Kiro spec has a 1.1, and every spec-kit one an FR-001.
    const isAlone = listForeignSpecs(root).every((other) => other.tool !== named.tool || other.folder === named.folder);
    const sharedIds = isAlone ? [] : held.criteria.map(({ id }) => id);
    const { diagnostics = [] } = foreign ? await readForeign(foreign, readFrom(root)) : {};
    const doubts = diagnostics.filter(({ code }) => code.startsWith("repeated_"));
    return { ...held, spec: { id: named.name, sharedIds }, home: { specId: named.name, spec: named.folder }, doubts };
  }

  const deleted = existsSync(path.resolve(root, idOrPath)) ? undefined : await onBase.read(idOrPath);
  if (deleted !== undefined) return holdToBase(await criteriaOn(onBase, accept(readSpec(deleted, idOrPath))), []);

  const specFile = findSpec(root, idOrPath);
  const { file, spec } = specFile;
  const contracts = readContracts(root, spec).contracts.map(({ contract }) => contract);
  const earlier = await specOn(onBase, file, spec.specId);
  const held = holdToBase(earlier ? await criteriaOn(onBase, earlier) : [], specCriteria(spec, contracts));
  return { ...held, spec: identifySpec(root, spec.specId, held.criteria), home: homeOf(root, spec.specId, specFile) };
}

/** Where a spec's wording is kept up: in the PlanSpec, or in the other tool's folder that it was made from. */
export function homeOf(
  root: string,
  specId: string,
  specFile = listSpecs(root).specs.find(({ spec }) => spec.specId === specId),
): SpecHome {
  const source = specFile && sourceOf(specFile);
  if (source !== undefined && findForeignSpec(root, source)) return { specId, spec: source };
  return { specId, spec: specFile?.file ?? specFileOf(specId) };
}

/** A spec's criteria as the working tree words them. Undefined when it is not there. */
export async function currentCriteria(root: string, home: SpecHome): Promise<Criterion[] | undefined> {
  if (!home.spec.endsWith(".json")) {
    const places = findForeignSpec(root, home.spec) ? [home.spec] : successorsOf(root, home.spec);
    const found = places.flatMap((place) => findForeignSpec(root, place) ?? []);
    return found.length === 0
      ? undefined
      : (await Promise.all(found.map((one) => foreignCriteria(one, readFrom(root))))).flat();
  }
  const isThere = existsSync(path.resolve(root, home.spec));
  const spec = (
    isThere ? findSpec(root, home.spec) : listSpecs(root).specs.find((one) => one.spec.specId === home.specId)
  )?.spec;
  if (!spec) return undefined;
  const contracts = readContracts(root, spec).contracts.map(({ contract }) => contract);
  const promised = specCriteria(spec, contracts);
  const ofContracts = contracts.flatMap((contract) => sprintCriteria(spec, contract));
  return [...promised, ...ofContracts.filter(({ id }) => !promised.some((one) => one.id === id))];
}

/** OpenSpec archives a finished change under a date, and its requirements live on in the specs that it touched. */
function successorsOf(root: string, change: string): string[] {
  const archived = change.replace(/(?<=openspec\/changes\/)(?=[^/]+$)/, "archive/");
  const folder = foldersIn(root, path.posix.dirname(archived)).findLast(
    (one) => one.replace(/\/\d{4}-\d\d-\d\d-/, "/") === archived,
  );
  const files = (folder && findForeignSpec(root, folder)?.files) || [];
  const living = files
    .map((file) => file.replace(/changes\/archive\/[^/]+\//, ""))
    .filter((file) => existsSync(path.join(root, file)));
  return living.length > 0 ? living : [folder ?? []].flat();
}

function foldersIn(root: string, folder: string): string[] {
  return existsSync(path.join(root, folder))
    ? readdirSync(path.join(root, folder)).map((name) => `${folder}/${name}`)
    : [];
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
  for (const candidate of [file, ...jsonIn(paths, specsFolder)]) {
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
