import { evidentMethod, type Marks, marksOf } from "../spec/criterion-marks.js";
import type { Declaration } from "./list-declarations.js";
import type { Scenario, Story } from "./list-scenarios.js";
import type { FeatureSpec } from "./read-feature-spec.js";
import type { PlannedSprint } from "./read-sprints.js";

/** The work of one sprint. */
export interface Group {
  /** The plan's name for it. */
  subject?: string;
  story?: Story;
  requirements: Declaration[];
  scenarios: Scenario[];
  edgeCases: string[];
}

/** More than a handful in one sprint is more than a small model keeps in mind. */
const mostTogether = 5;

/**
 * A story takes the requirements that it covers. The others stand alone, or with neighbours on the same code.
 * Those of one request all stand together, unless stories divide them.
 */
export function groupRequirements(spec: FeatureSpec, isOneRequest = false): Group[] {
  const { stories, requirements, scenarios, edgeCases } = spec;
  if (isOneRequest && stories.length <= 1 && requirements.length > 0)
    return [{ story: stories[0], requirements, scenarios, edgeCases }];
  const told = new Map<Story | undefined, Group>(stories.map((story) => [story, { ...emptyGroup(), story }]));
  for (const scenario of scenarios) told.get(scenario.story)?.scenarios.push(scenario);
  const storyGroups = [...told.values()].filter(({ story, scenarios }) => story?.text || scenarios.length > 0);
  const untold = giveToStories(storyGroups, requirements);
  const groups = [...storyGroups, ...groupNeighbours(untold.filter(needsTest))];
  attachUntestable(
    groups,
    untold.filter((requirement) => !needsTest(requirement)),
  );
  const loose = scenarios.filter(({ story }) => story === undefined);
  return withScenarios(groups, loose, spec);
}

/** The plan's sprints, and no others. A requirement that several take binds each of them. */
export function groupAsPlanned(spec: FeatureSpec, sprints: readonly PlannedSprint[]): Group[] {
  const groups = sprints.map(({ subject, takes }) => ({
    ...emptyGroup(),
    subject,
    requirements: spec.requirements.filter(({ key }) => takes.includes(key)),
  }));
  return withScenarios(groups, spec.scenarios, spec);
}

function withScenarios(groups: Group[], loose: Scenario[], { scenarios, edgeCases }: FeatureSpec): Group[] {
  const lastToTake = (keys: string[] = []): Group | undefined =>
    groups.findLast(({ requirements }) => requirements.some(({ key }) => keys.includes(key)));
  const closest = closestByWords(groups.map(wordsOf));
  const nearest = (text: string): Group | undefined => groups.at(closest(text) ?? -1);
  for (const scenario of loose) {
    // A scenario about several requirements can pass only once the last of them is built.
    const named = lastToTake(scenario.covers) ?? lastToTake(scenario.story?.covers);
    (named ?? nearest(scenario.text))?.scenarios.push(scenario);
  }
  const stated = new Set(scenarios.map(({ text }) => text));
  for (const edgeCase of edgeCases.filter((text) => !stated.has(text))) nearest(edgeCase)?.edgeCases.push(edgeCase);
  return groups;
}

/** The files and functions that a requirement names. */
function subjectsOf({ text }: Declaration): string[] {
  const spans = text.match(/`[^`]+`/g) ?? [];
  const calls = spans.flatMap((span) => /^`([\w.]+\()/.exec(span)?.[1] ?? []);
  const files = text.split(/[\s`(),;:]+/).map((word) => word.replace(/\.$/, ""));
  return [...calls, ...files.filter((word) => /\w\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|cpp|sh)$/.test(word))];
}

/** The marks that a requirement or scenario has, or plainly should have. */
export function marksFor({ text }: { text: string }): Marks {
  const marks = marksOf(text);
  return marks.testKind ? marks : { ...marks, verify: marks.verify ?? evidentMethod(text) };
}

const needsTest = (requirement: Declaration): boolean => marksFor(requirement).verify === undefined;

/** Docs and the like land with the work that they are about: what they depend on, else what they resemble, else the last. */
function attachUntestable(groups: Group[], requirements: Declaration[]): void {
  if (groups.length === 0 && requirements.length > 0) groups.push(emptyGroup());
  const homes = new Map(groups.flatMap((group) => group.requirements.map(({ key }) => [key, group] as const)));
  const closest = closestByWords(groups.map(wordsOf));
  for (const requirement of requirements) {
    const named = requirement.dependsOn.map((key) => homes.get(key)).findLast(Boolean);
    (named ?? groups.at(closest(requirement.text) ?? -1))?.requirements.push(requirement);
  }
}

const emptyGroup = (): Group => ({ requirements: [], scenarios: [], edgeCases: [] });

function wordsOf({ story, requirements, scenarios }: Group): string {
  return [story?.title, story?.text, ...[...requirements, ...scenarios].map(({ text }) => text)].join(" ");
}

/** Returns the requirements that no story takes. */
function giveToStories(groups: Group[], requirements: Declaration[]): Declaration[] {
  const naming = new Map(
    groups.toReversed().flatMap((group) => group.story?.covers.map((key) => [key, group] as const) ?? []),
  );
  const numbered = new Map(groups.map((group) => [group.story?.number, group]));
  const closest = closestByWords(groups.map(wordsOf));
  return requirements.filter((requirement) => {
    const { key, title = "", text, block } = requirement;
    const numbers = [...block.text.matchAll(/\b(?:US|(?:User )?Story)[ -]?(\d+)/g)].map(([, number]) => number);
    const linked = naming.get(key) ?? numbers.map((number) => numbered.get(number)).findLast(Boolean);
    const guessed = groups[closest(`${title} ${text}`) ?? -1];
    const home = linked ?? (guessed && fits(guessed, requirement) ? guessed : undefined);
    home?.requirements.push(requirement);
    return home === undefined;
  });
}

/** A guess may neither overfill a story nor change the priority that a requirement was given. */
function fits({ story, requirements }: Group, { priority }: Declaration): boolean {
  return (
    requirements.length < mostTogether && (priority === undefined || priority === (story?.priority ?? "must-have"))
  );
}

function groupNeighbours(requirements: Declaration[]): Group[] {
  const groups: Group[] = [];
  for (const requirement of requirements) {
    const last = groups.at(-1);
    if (last && belongsWith(last.requirements, requirement)) last.requirements.push(requirement);
    else groups.push({ ...emptyGroup(), requirements: [requirement] });
  }
  return groups;
}

function belongsWith(members: Declaration[], next: Declaration): boolean {
  const samePriority = (members[0]?.priority ?? "must-have") === (next.priority ?? "must-have");
  const subjects = new Set(members.flatMap(subjectsOf));
  return members.length < mostTogether && samePriority && subjectsOf(next).some((subject) => subjects.has(subject));
}

const filler = new Set(
  "the and for that this with must should shall when then given from are not can all any each has have its into system user users".split(
    " ",
  ),
);

/** Finds which of `texts` shares the most telling words with another text. Undefined when none shares a word. */
function closestByWords(texts: string[]): (text: string) => number | undefined {
  const holders = new Map<string, number[]>();
  const sizes = texts.map((text, index) => {
    const words = tellingWords(text);
    for (const word of words) holders.get(word)?.push(index) ?? holders.set(word, [index]);
    return words.size;
  });
  return (text) => {
    const scores = new Map<number, number>();
    for (const word of tellingWords(text)) {
      const found = holders.get(word) ?? [];
      // A word that so many texts hold tells none apart.
      if (found.length > 50) continue;
      for (const index of found) {
        scores.set(index, (scores.get(index) ?? 0) + 1 / found.length / Math.log(2 + (sizes[index] ?? 0)));
      }
    }
    return [...scores].sort(([a, first], [b, second]) => second - first || a - b)[0]?.[0];
  };
}

function tellingWords(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !filler.has(word)).map((word) => word.replace(/s$/, "").slice(0, 6)));
}
