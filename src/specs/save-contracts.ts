import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { error, Refusal } from "../formats/diagnostic.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { writeAtomically, writeJson } from "../workspace/write-atomically.js";
import { appendEdit } from "./append-edit.js";
import { type DraftRecord, draftRecordFile } from "./draft-record.js";
import { findSpec } from "./find-spec.js";
import type { Synced } from "./sync-contracts.js";
import { updateSpec } from "./update-spec.js";

/** The record goes last: after a kill before it, the same merge is made again and changes nothing. */
export function saveContracts(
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
