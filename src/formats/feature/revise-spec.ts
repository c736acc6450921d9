import { isDeepStrictEqual } from "node:util";
import type { JsonEdit } from "../json/edit-json.js";
import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";
import type { Path } from "../reading.js";
import type { DraftedSpec } from "../spec/draft-spec.js";
import { wordingOf } from "../spec/list-promises.js";
import { openQuestions, type Spec } from "../spec/spec-schema.js";
import { requirementsIn } from "./read-marks.js";

type Key<Item> = (item: Item) => string;

/** The edits that bring a stored spec in line with a fresh draft of it. None when spec.md says what it said. */
export function reviseSpec(document: unknown, old: Spec, draft: DraftedSpec): JsonEdit[] {
  const stored = fieldsOf(document);
  const questions = keepQuestions(old, draft, itemsOf(stored.clarificationQuestions));
  const wanted = {
    title: draft.title,
    description: draft.description,
    clarificationQuestions: questions,
    assumptions: draft.assumptions,
    outOfScope: draft.outOfScope,
    constraints: draft.constraints,
    features: keepFeatures(old, draft, itemsOf(stored.features)),
    nonFunctionalRequirements: keepRequirements(old, draft, itemsOf(stored.nonFunctionalRequirements)),
    ...(draft.techNotes && { techNotes: { ...fieldsOf(stored.techNotes), ...draft.techNotes } }),
  };
  const edits = Object.entries(wanted).flatMap(([key, value]) => differences([key], stored[key], value));
  if (edits.length === 0) return [];
  const isWaiting =
    openQuestions({ ...old, clarificationQuestions: questions.map((one) => ({ ...one, options: [] })) }).length > 0;
  const changesWork = edits.some(({ path: [key] }) => key === "features" || key === "nonFunctionalRequirements");
  return [
    ...edits,
    { path: ["ambiguityScore"], value: draft.ambiguityScore },
    { path: ["version"], value: old.version + 1 },
    { path: ["status"], value: statusAfter(old.status, isWaiting, changesWork) },
  ];
}

function statusAfter(status: Spec["status"], isWaiting: boolean, changesWork: boolean): Spec["status"] {
  if (status === "abandoned") return status;
  if (isWaiting) return "needs-clarification";
  return status === "needs-clarification" || (status === "completed" && changesWork) ? "ready" : status;
}

/** Tests are named after features, so one that is still there keeps its id wherever it moves. */
function keepFeatures(old: Spec, { features }: DraftedSpec, stored: unknown[]): object[] {
  const heads = (text: string): string[] => requirementsIn(text.match(/^FR[^:\s]+(?=:)/gm)?.join(" ") ?? "");
  const places = pair<{ title: string; description: string }>(old.features, features, [
    ({ description }) => wordingOf(description.replace(/^FR[^:\s]+:/gm, "")),
    ({ title }) => wordingOf(title),
    ({ description }) => heads(description)[0] ?? "",
    ({ description }) => heads(description).at(-1) ?? "",
  ]);
  const newId = numbering(
    "feat-",
    old.features.map(({ featureId }) => featureId),
  );
  const ids = new Map(
    features.map(({ featureId }, index) => [featureId, old.features[places[index] ?? -1]?.featureId ?? newId()]),
  );
  return features.map((feature, index) => ({
    ...fieldsOf(stored[places[index] ?? -1]),
    ...feature,
    featureId: ids.get(feature.featureId),
    dependencies: feature.dependencies.map((id) => ids.get(id)),
  }));
}

/** A question keeps its id, and so its answer. An answered one stays after its marker is gone. */
function keepQuestions(old: Spec, draft: DraftedSpec, stored: unknown[]): { questionId: string; question: string }[] {
  const before = old.clarificationQuestions;
  const places = pair<{ question: string }>(before, draft.clarificationQuestions, [
    ({ question }) => wordingOf(question.replace(/^N?FR\S+/, "")),
    ({ question }) => wordingOf(question.slice(question.indexOf(" — ") + 1)),
  ]);
  const newId = numbering(
    "Q",
    [...before, ...old.resolvedClarifications].map(({ questionId }) => questionId),
  );
  const asked = new Map(draft.clarificationQuestions.map(({ question }, index) => [places[index], question]));
  const open = new Set(openQuestions(old));
  const kept = before.flatMap((one, place) => {
    if (open.has(one) && !asked.has(place)) return [];
    return [{ ...fieldsOf(stored[place]), questionId: one.questionId, question: asked.get(place) ?? one.question }];
  });
  const added = draft.clarificationQuestions.filter((_, index) => places[index] === undefined);
  return [...kept, ...added.map((question) => ({ ...question, questionId: newId() }))];
}

/** How a requirement is verified may have been settled by hand. */
function keepRequirements(old: Spec, { nonFunctionalRequirements: drafted }: DraftedSpec, stored: unknown[]): object[] {
  const places = pair<{ requirement: string }>(old.nonFunctionalRequirements, drafted, [
    ({ requirement }) => requirement,
  ]);
  return drafted.map((requirement, index) => ({ ...requirement, ...fieldsOf(stored[places[index] ?? -1]) }));
}

/** For each new item, the place of the old one that it is. Keys are tried in turn; one that fits unevenly is void. */
function pair<Item>(before: Item[], after: Item[], keys: Key<Item>[]): (number | undefined)[] {
  const places: (number | undefined)[] = after.map(() => undefined);
  for (const key of [(item: Item) => keys.map((one) => one(item)).join("\n"), ...keys]) {
    const taken = new Set(places);
    const olds = placesByKey(before, key, (place) => !taken.has(place));
    for (const [name, news] of placesByKey(after, key, (index) => places[index] === undefined)) {
      const found = olds.get(name) ?? [];
      if (name === "" || found.length !== news.length) continue;
      for (const [position, index] of news.entries()) places[index] = found[position];
    }
  }
  return places;
}

function placesByKey<Item>(items: Item[], key: Key<Item>, isFree: (place: number) => boolean): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [place, item] of items.entries()) {
    if (isFree(place)) places.get(key(item))?.push(place) ?? places.set(key(item), [place]);
  }
  return places;
}

function numbering(prefix: string, taken: string[]): () => string {
  let last = taken.reduce((most, id) => Math.max(most, Number(id.slice(prefix.length)) || 0), 0);
  return () => `${prefix}${++last}`;
}

/** Edits as small as the change, so that the layout and comments around it survive. */
function differences(path: Path, stored: unknown, wanted: unknown): JsonEdit[] {
  if (isDeepStrictEqual(stored ?? [], wanted ?? [])) return [];
  let inner: JsonEdit[] = [];
  if (Array.isArray(stored) && Array.isArray(wanted) && stored.length === wanted.length) {
    inner = wanted.flatMap((item, index) => differences([...path, index], stored[index], item));
  } else if (isRecord(stored) && isRecord(wanted)) {
    const keys = Object.keys({ ...stored, ...wanted });
    inner = keys.flatMap((key) => differences([...path, key], stored[key], wanted[key]));
  } else return [{ path, value: wanted }];
  // Each edit reads the whole file again.
  return inner.length > 20 ? [{ path, value: wanted }] : inner;
}
