import { isDeepStrictEqual } from "node:util";
import { hashOf } from "../hash-of.js";
import type { JsonEdit } from "../json/edit-json.js";
import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";
import type { Path } from "../reading.js";
import type { DraftedSpec } from "../spec/draft-spec.js";
import { wordingOf } from "../spec/list-promises.js";
import { openQuestions, type Spec } from "../spec/spec-schema.js";
import { requirementsIn } from "./read-marks.js";

type Key<Item> = (item: Item) => string;

/** A person's edit that had to give way, because the source changed in the same place. */
interface Overwritten {
  field: string;
  was: unknown;
}

/** A hash of each field as it was drafted, which later tells a person's edit from a change of the source. */
type Fingerprints = Record<string, unknown>;

const specFields = [
  "title",
  "description",
  "assumptions",
  "outOfScope",
  "constraints",
  "nonFunctionalRequirements",
] as const;
const featureFields = [
  "title",
  "description",
  "priority",
  "acceptanceCriteria",
  "dependencies",
  "estimatedComplexity",
] as const;

/** How a requirement is verified is a person's to settle, so only its words count. */
const fingerprint = (value: unknown): string =>
  hashOf(JSON.stringify(value ?? [], (_, each: unknown) => fieldsOf(each).requirement ?? each)).slice(0, 8);

export function fingerprintsOf(draft: DraftedSpec): Fingerprints {
  return Object.fromEntries([
    ...specFields.map((key) => [key, fingerprint(draft[key])]),
    ["questions", draft.clarificationQuestions.map(({ question }) => fingerprint(question)).join(" ")],
    ...draft.features.map((feature) => [
      feature.featureId,
      featureFields.map((key) => fingerprint(feature[key])).join(" "),
    ]),
  ]);
}

/** The edits that bring a stored spec in line with a fresh draft of it. What the source has not changed stays as it is stored. */
export function reviseSpec(
  document: unknown,
  old: Spec,
  fresh: DraftedSpec,
): { edits: JsonEdit[]; overwritten: Overwritten[] } {
  const stored = fieldsOf(document);
  const drafted = fieldsOf(fieldsOf(stored.metadata).drafted);
  const overwritten: Overwritten[] = [];
  function merge(field: string, before: unknown, was: unknown, now: unknown): unknown {
    if (before === fingerprint(now)) return was;
    if (before !== undefined && ![before, fingerprint(now)].includes(fingerprint(was)))
      overwritten.push({ field, was });
    return now;
  }

  const draft = { ...fresh, features: keepFeatureIds(old, fresh, drafted) };
  const storedFeatures = new Map(
    old.features.map(({ featureId }, index) => [featureId, fieldsOf(itemsOf(stored.features)[index])]),
  );
  const wasDrafted = (featureId: string): boolean => typeof drafted[featureId] === "string";
  const removedByHand = draft.features
    .map(({ featureId }) => featureId)
    .filter((id) => wasDrafted(id) && !storedFeatures.has(id));
  const addedByHand = [...storedFeatures].filter(
    ([id]) => "title" in drafted && !wasDrafted(id) && !draft.features.some(({ featureId }) => featureId === id),
  );
  const features = draft.features
    .filter(({ featureId }) => !removedByHand.includes(featureId))
    .map((feature) => {
      const own = storedFeatures.get(feature.featureId) ?? {};
      const before = wasDrafted(feature.featureId) ? String(drafted[feature.featureId]).split(" ") : [];
      const merged = Object.fromEntries(
        featureFields.map((key, at) => [
          key,
          merge(`${feature.featureId}'s ${key}`, before[at], own[key], feature[key]),
        ]),
      );
      const dependencies = itemsOf(merged.dependencies).filter((id) => !removedByHand.includes(String(id)));
      return { ...own, featureId: feature.featureId, ...merged, dependencies };
    });

  const questions = keepQuestions(old, draft, itemsOf(stored.clarificationQuestions), drafted);
  const now = {
    ...draft,
    nonFunctionalRequirements: keepRequirements(old, draft, itemsOf(stored.nonFunctionalRequirements)),
  };
  const wanted = {
    ...Object.fromEntries(specFields.map((key) => [key, merge(key, drafted[key], stored[key], now[key])])),
    clarificationQuestions: questions,
    features: [...features, ...addedByHand.map(([, feature]) => feature)],
    ...(draft.techNotes && { techNotes: { ...fieldsOf(stored.techNotes), ...draft.techNotes } }),
  };
  const edits = Object.entries(wanted).flatMap(([key, value]) => differences([key], stored[key], value));
  if (edits.length === 0) return { edits, overwritten };

  const isWaiting =
    openQuestions({ ...old, clarificationQuestions: questions.map((one) => ({ ...one, options: [] })) }).length > 0;
  const changesWork = edits.some(({ path: [key] }) => key === "features" || key === "nonFunctionalRequirements");
  edits.push(
    { path: ["metadata", "drafted"], value: fingerprintsOf(draft) },
    { path: ["ambiguityScore"], value: draft.ambiguityScore },
    { path: ["version"], value: old.version + 1 },
    { path: ["status"], value: statusAfter(old.status, isWaiting, changesWork) },
  );
  return { edits, overwritten };
}

function statusAfter(status: Spec["status"], isWaiting: boolean, changesWork: boolean): Spec["status"] {
  if (status === "abandoned") return status;
  if (isWaiting) return "needs-clarification";
  return status === "needs-clarification" || (status === "completed" && changesWork) ? "ready" : status;
}

/** Tests are named after features, so one that is still there keeps its id wherever it moves. */
function keepFeatureIds(old: Spec, { features }: DraftedSpec, drafted: Fingerprints): DraftedSpec["features"] {
  const heads = (text: string): string[] => requirementsIn(text.match(/^FR[^:\s]+(?=:)/gm)?.join(" ") ?? "");
  const places = pair<{ title: string; description: string }>(old.features, features, [
    ({ description }) => wordingOf(description.replace(/^FR[^:\s]+:/gm, "")),
    ({ title }) => wordingOf(title),
    ({ description }) => heads(description)[0] ?? "",
    ({ description }) => heads(description).at(-1) ?? "",
  ]);
  const newId = numbering("feat-", [
    ...old.features.map(({ featureId }) => featureId),
    ...Object.keys(drafted).filter((key) => key.startsWith("feat-")),
  ]);
  const paired = new Set(places.map((place) => old.features[place ?? -1]?.featureId));
  /** One that a person has rewritten or removed is still known by how it was drafted. */
  function draftedAs({ title, description }: DraftedSpec["features"][number]): string | undefined {
    const start = `${fingerprint(title)} ${fingerprint(description)}`;
    const id = Object.keys(drafted).find((key) => !paired.has(key) && String(drafted[key]).startsWith(start));
    paired.add(id);
    return id;
  }
  const ids = new Map(
    features.map((feature, index) => [
      feature.featureId,
      old.features[places[index] ?? -1]?.featureId ?? draftedAs(feature) ?? newId(),
    ]),
  );
  const idOf = (id: string): string => ids.get(id) ?? id;
  return features.map((feature) => ({
    ...feature,
    featureId: idOf(feature.featureId),
    dependencies: feature.dependencies.map(idOf),
  }));
}

/** A question keeps its id, and so its answer. An answered one stays after its marker is gone, as does one that a person added. */
function keepQuestions(
  old: Spec,
  draft: DraftedSpec,
  stored: unknown[],
  { questions: drafted }: Fingerprints,
): { questionId: string; question: string }[] {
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
    const isByHand = typeof drafted === "string" && !drafted.includes(fingerprint(one.question));
    if (open.has(one) && !asked.has(place) && !isByHand) return [];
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
export function differences(path: Path, stored: unknown, wanted: unknown): JsonEdit[] {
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
