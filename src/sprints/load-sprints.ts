import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { checkDependencies } from "../formats/rules/check-dependencies.js";
import { sprintCriteria } from "../formats/spec/list-criteria.js";
import { featuresOf } from "../formats/spec/list-promises.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { writeAtomically, writeJson } from "../workspace/write-atomically.js";
import { meaningOf, recordedAnswers } from "./clarification-gate.js";
import { type DraftRecord, draftRecordFile, readDraftRecord } from "./draft-record.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { readContracts } from "./read-contracts.js";
import { type Synced, type SyncedContract, syncContracts } from "./sync-contracts.js";
import { appendEdit, updateSpec } from "./update-spec.js";

/** A spec's sprints in starting order. With `write`, contracts and the spec's own fields are brought up to date. */
export function loadSprints(
  root: string,
  specFile: SpecFile,
  { write }: { write: boolean },
): { sprints: Sprint[]; diagnostics: Diagnostic[] } {
  if (!write) return syncSprints(root, specFile, false);
  // What is written must follow from the spec as it is now: an answer may have come since it was read.
  return withFileLock(root, () => syncSprints(root, findSpec(root, specFile.file), true));
}

function syncSprints(root: string, specFile: SpecFile, write: boolean): ReturnType<typeof loadSprints> {
  const { spec } = specFile;
  const stored = readContracts(root, spec);
  const record = readDraftRecord(root, spec.specId);
  const synced = syncContracts(specFile, stored.contracts, record);

  const positions = new Map(spec.sprints.map((id, position) => [id, position]));
  const position = ({ contract }: SyncedContract): number => positions.get(contract.contractId) ?? spec.sprints.length;
  const ordered = synced.contracts.toSorted(
    (a, b) => position(a) - position(b) || a.contract.sprintNumber - b.contract.sprintNumber,
  );
  const drafted = new Set(synced.drafts.map(({ contractId }) => contractId));
  const sprints = ordered.map((entry, index) => {
    const { contract, source, pending } = entry;
    const implied =
      drafted.has(contract.contractId) || contract.dependsOn.length > 0
        ? []
        : impliedDependencies(spec, entry, ordered.slice(0, index));
    const dependsOn = [...contract.dependsOn, ...implied].filter((id) => !stored.finishedElsewhere.has(id));
    return {
      ...describeSprint(spec, entry),
      dependsOn,
      contractFile: write || pending !== "new" ? source?.file : undefined,
    };
  });
  refuseUnrunnable(specFile.file, sprints);
  if (write) saveContracts(root, specFile.file, synced, record);
  return { sprints, diagnostics: [...stored.diagnostics, ...synced.diagnostics] };
}

function describeSprint(spec: Spec, { contract }: SyncedContract): Omit<Sprint, "dependsOn"> {
  const { contractId: id, title, description } = contract;
  const criteria = sprintCriteria(spec, contract);
  const built = featuresOf(spec, contract);
  const answers = answersFor(
    spec,
    built.map(({ featureId }) => featureId),
  );
  const features = built.map((feature) => [
    feature.featureId,
    feature.title,
    feature.description,
    feature.acceptanceCriteria,
  ]);
  // Fields are named one by one, so that a new field of ours never reopens a landed sprint.
  const input = [features, criteria.map(({ id, text, method }) => [id, text, method]), answers];
  const feedback = spec.metadata?.reviewFeedback?.flatMap(({ text, sprints }) =>
    Object.hasOwn(sprints, id) ? text : [],
  );
  const inputHash = hashOf(JSON.stringify([...input, ...(feedback ?? [])]));
  return { id, title, description, contract, criteria, answers, ...(feedback?.length ? { feedback } : {}), inputHash };
}

/** A contract written with no `dependsOn` still waits for the earlier sprints that build what its features need. */
function impliedDependencies(spec: Spec, { contract }: SyncedContract, earlier: SyncedContract[]): string[] {
  const own = featuresOf(spec, contract);
  const needed = new Set(own.flatMap(({ featureId, dependencies }) => [featureId, ...dependencies]));
  return earlier
    .filter((other) => other.contract.features.some((id) => needed.has(id)))
    .map((other) => other.contract.contractId);
}

function refuseUnrunnable(specFile: string, sprints: Sprint[]): void {
  if (sprints.length === 0) {
    const fix = "add a feature, with its acceptanceCriteria";
    throw new Refusal(error("no_features", "the spec has nothing to build", { file: specFile, fix }));
  }
  const graph = sprints.map(({ id, dependsOn, contractFile = specFile }) => ({
    id,
    dependsOn,
    idPath: [contractFile],
    listPath: [contractFile],
  }));
  const faults = checkDependencies("sprint", graph).map(({ path: [file], ...fault }) => ({
    ...fault,
    file: String(file),
  }));
  if (faults.length > 0) throw new Refusal(faults);
}

/** An answer that names features, itself or in its question, bears on their sprints only. Any other bears on all. */
function answersFor(spec: Spec, featureIds: string[]): Sprint["answers"] {
  const questions = new Map(spec.clarificationQuestions.map((question) => [question.questionId, question]));
  const kept = new Map(spec.resolvedClarifications.map(({ questionId, question }) => [questionId, question]));
  // An id that is a plain word, such as `search`, turns up in sentences that are not about its feature.
  const ids = spec.features.map(({ featureId }) => featureId).filter((id) => /[\d_-]/.test(id));
  const mine = ids.filter((id) => featureIds.includes(id));

  return [...recordedAnswers(spec)].flatMap(([questionId, given]) => {
    const asked = questions.get(questionId);
    const entry = {
      question: asked?.question ?? kept.get(questionId) ?? `${questionId}:`,
      answer: meaningOf(given, asked?.options),
    };
    const text = tokens(`${entry.question} ${entry.answer}`);
    const named = ids.filter((id) => text.includes(tokens(id)));
    return named.length === 0 || mine.length === 0 || named.some((id) => mine.includes(id)) ? [entry] : [];
  });
}

function tokens(text: string): string {
  return ` ${(text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? []).join(" ")} `;
}

/** The record goes last: after a kill before it, the same merge is made again and changes nothing. */
function saveContracts(
  root: string,
  file: string,
  { contracts, features, drafts }: Synced,
  record: DraftRecord | undefined,
): void {
  const { spec, text } = findSpec(root, file);
  const recordFile = draftRecordFile(spec.specId);
  const writes = contracts.flatMap(({ source, pending }) => (source && pending ? { ...source, pending } : []));
  for (const target of [...writes, { file: recordFile, pending: "changed" }]) {
    const taken = target.pending === "new" && readBytes(root, target.file) !== undefined;
    if (!taken && pathInside(root, target.file) !== undefined) continue;
    const reason = taken ? "holds another contract" : "leads out of the project";
    throw new Refusal(
      error("cannot_write_contract", `${target.file} ${reason}`, { file: target.file, fix: "move it away" }),
    );
  }

  const changed = record !== undefined && !isDeepStrictEqual(record.features, features);
  const raise = changed && spec.version <= record.specVersion;
  const specVersion = spec.version + (raise ? 1 : 0);
  const unlisted = contracts.filter(
    ({ contract, pending }) => pending === "new" && !spec.sprints.includes(contract.contractId),
  );
  updateSpec(root, file, [
    ...(raise ? [{ path: ["version"], value: specVersion }] : []),
    ...(changed && spec.status === "completed" ? [{ path: ["status"], value: "ready" }] : []),
    ...appendEdit(
      accept(parseJson(text, file)),
      "sprints",
      unlisted.map(({ contract }) => contract.contractId),
    ),
  ]);
  for (const { file, text } of writes) writeAtomically(path.join(root, file), text);
  const next: DraftRecord = { format: "specproof-drafts-v1", specVersion, features, drafts };
  if (!isDeepStrictEqual(next, record)) writeJson(path.join(root, recordFile), next);
}
