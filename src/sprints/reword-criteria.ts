import { isDeepStrictEqual } from "node:util";
import { editJson } from "../formats/json/edit-json.js";
import { fieldsOf, isRecord, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept, type Path } from "../formats/reading.js";
import { marked, marksOf, withSource } from "../formats/spec/criterion-marks.js";
import { featuresOf, leadingLabel, matchPromises, promisesOfFeature } from "../formats/spec/list-promises.js";
import { readSpec } from "../formats/spec/read-spec.js";
import type { Feedback } from "../formats/spec/spec-schema.js";
import { longEnough, successCriterion } from "../formats/sprint/draft-contracts.js";
import { headings, type Rewording } from "../formats/sprint/revision.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { readText } from "../workspace/read-text.js";
import { draftRecordFile, readDraftRecord } from "./draft-record.js";
import type { SpecFile } from "./find-spec.js";
import { readContracts } from "./read-contracts.js";
import { type Swap, valueAt } from "./revisions.js";
import { syncContracts } from "./sync-contracts.js";

/** All that feedback and its rewordings change in a spec, its contracts and their drafts. Nothing is written. */
export function planRevision(
  root: string,
  specFile: SpecFile,
  sprints: Sprint[],
  feedback: Feedback,
  rewordings: Rewording[],
): Swap[] {
  const { file, spec } = specFile;
  const read = (name: string, path: Path, text = readText(root, name)): unknown =>
    valueAt(accept(parseJson(text, name)), path);
  const swaps = new Map<string, Swap>();
  function change(file: string, path: Path, edit: (value: unknown) => unknown): void {
    const key = JSON.stringify([file, path]);
    const swap = swaps.get(key) ?? { file, path, before: read(file, path), after: read(file, path) };
    swaps.set(key, { ...swap, after: edit(swap.after) });
  }
  // A dropped item leaves a hole until the end, so that the others keep their positions.
  const changeItem = (file: string, path: Path, at: number, edit: (item: unknown) => unknown): void =>
    change(file, path, (list) => Object.assign([...itemsOf(list)], { [at]: edit(itemsOf(list)[at]) }));
  const changesOf = (name: string): Swap[] =>
    [...swaps.values()]
      .filter((swap) => swap.file === name)
      .map((swap) => (Array.isArray(swap.after) ? { ...swap, after: swap.after.filter(Boolean) } : swap));

  if (read(file, ["metadata"]) === undefined) change(file, ["metadata"], () => ({ reviewFeedback: [feedback] }));
  else change(file, ["metadata", "reviewFeedback"], (earlier) => [...itemsOf(earlier), feedback]);
  const record = readDraftRecord(root, spec.specId);
  for (const { contract, contractFile, id } of sprints) {
    const draft = record?.drafts.find(({ contractId }) => contractId === id);
    const home = contractFile ?? file;
    const inline = itemsOf(read(file, ["sprints"])).findIndex((one) =>
      [fieldsOf(one).contractId, fieldsOf(one).id].includes(id),
    );
    const contractPath = contractFile ? [] : ["sprints", inline];
    const listPath = [...contractPath, "successCriteria"];

    for (const [turn, { criterion, before = "", after }] of rewordings
      .filter(({ sprint }) => sprint === id)
      .entries()) {
      const at = contract.successCriteria.findIndex(({ criterionId }) => criterionId === criterion);
      const heading = headings.find((name) => at < 0 && name === criterion);
      if (heading) {
        const swapStart = (text: unknown): unknown =>
          typeof text === "string" && `${text}\n`.startsWith(`${before}\n`) ? after + text.slice(before.length) : text;
        const features = featuresOf(spec, contract).map((one) => ["features", spec.features.indexOf(one)]);
        for (const path of [[], ...features]) change(file, [...path, heading], swapStart);
        if (draft?.[heading] !== contract[heading]) change(home, [...contractPath, heading], swapStart);
        continue;
      }
      const [entry, promise] = [contract.successCriteria[at], matchPromises(spec, contract)[at]];
      const feature = entry
        ? spec.features.find(({ featureId }) => featureId === promise?.featureId)
        : featuresOf(spec, contract)[0];
      let added = { id: `sc-${contract.sprintNumber}-r${spec.version}-${turn + 1}`, text: after ?? "" };
      if (feature) {
        const promises = promisesOfFeature(spec, feature);
        change(file, ["features", spec.features.indexOf(feature), "acceptanceCriteria"], (list) => {
          // Tests know a criterion by its label, so none is left to its position.
          const texts = itemsOf(list).length > 0 ? itemsOf(list) : promises.map(({ text }) => text);
          const labelled = texts.map((text, index) =>
            typeof text === "string" && after === undefined && !leadingLabel(text)
              ? `${promises[index]?.label}: ${text}`
              : text,
          );
          if (promise) {
            const place = promises.findIndex(({ id }) => id === promise.id);
            return labelled.with(place, after && reworded(String(labelled[place]), after));
          }
          const highest = Math.max(...promises.map(({ label }) => Number.parseInt(label.slice(2), 10)));
          const label = `AC${highest + 1 + texts.length - promises.length}`;
          added = { id: `${feature.featureId}/${label}`, text: `${label}: ${after}` };
          return [...labelled, added.text];
        });
      } else if (promise) {
        const requirement = after && reworded(promise.text, after);
        changeItem(file, ["nonFunctionalRequirements"], Number(promise.label.slice(3)) - 1, (item) =>
          requirement && isRecord(item) ? { ...item, requirement } : requirement,
        );
      }

      // What we drafted follows the spec, below. What a person wrote has to be changed where it stands.
      const follows = entry
        ? draft?.successCriteria.some(({ description }) => description === entry.description)
        : draft;
      if (follows) continue;
      const description = entry && after && longEnough(reworded(entry.description, after), promise?.id ?? id);
      if (entry)
        changeItem(home, listPath, at, (item) => (after && isRecord(item) ? { ...item, description } : description));
      else {
        const made = successCriterion({ ...added, mustHave: true, verificationMethod: "unit-test" });
        change(home, listPath, (list) => [...itemsOf(list), made]);
      }
    }
  }

  const edited = (name: string, text: string): string =>
    editJson(
      text,
      changesOf(name).map(({ path, after }) => ({ path, value: after })),
    );
  const revised = { ...specFile, spec: accept(readSpec(edited(file, specFile.text), file)) };
  const stored = readContracts(root, revised.spec).contracts.map(({ contract, source }) => ({
    contract,
    source: source && { ...source, text: edited(source.file, source.text) },
  }));
  const synced = syncContracts(revised, stored, record);
  for (const { source } of synced.contracts)
    for (const key of ["successCriteria", ...headings])
      if (source) change(source.file, [key], () => read(source.file, [key], source.text));
  for (const key of record ? (["features", "drafts"] as const) : [])
    change(draftRecordFile(spec.specId), [key], () => synced[key]);
  return [...new Set([...swaps.values()].map((swap) => swap.file))]
    .flatMap(changesOf)
    .filter(({ before, after }) => !isDeepStrictEqual(before, after));
}

/**
 * New words under the old label and marks: feedback does not choose how a criterion is judged.
 * That the old words were true of the old code says nothing of the new ones, so those have to be proven.
 */
function reworded(old: string, words: string): string {
  const [label, marks] = [leadingLabel(old), { ...marksOf(old), preservesBehaviour: false }];
  const text = label ? `${label}: ${words}` : words;
  return marked(marks.source ? withSource(text, marks.source) : text, marks);
}
