import { type Diagnostic, warning } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";
import { evidentMethod, marked, unmarked } from "../spec/criterion-marks.js";
import { type FeatureDraft, standsApart } from "../spec/draft-spec.js";
import { priorities } from "../spec/spec-schema.js";
import { type Group, groupAsPlanned, groupRequirements, marksFor } from "./group-requirements.js";
import type { Declaration } from "./list-declarations.js";
import type { Scenario } from "./list-scenarios.js";
import type { FeatureSpec } from "./read-feature-spec.js";
import type { PlannedSprint } from "./read-sprints.js";

/** What is known of a spec.md besides its own words. */
export interface Origin {
  /** The one request that it was written from, whose exact names and values the builder needs. */
  request?: string;
  /** How plan.md divides it. */
  sprints?: readonly PlannedSprint[];
}

/** One feature for each sprint of the plan, else for each group of requirements. They hold every FR id as written. */
export function draftFeatures(
  spec: FeatureSpec,
  file: string,
  { request, sprints }: Origin = {},
): { features: FeatureDraft[]; diagnostics: Diagnostic[] } {
  const groups = sprints ? groupAsPlanned(spec, sprints) : groupRequirements(spec, request !== undefined);
  const { stated, diagnostics } = sprints
    ? { stated: sprints.map(({ after }) => after && new Set(after)), diagnostics: [] }
    : statedOrder(groups, file);
  const needs = completeOrder(stated);
  const features = groups.map((group, index) => ({
    ...describe(group),
    dependencies: [...(needs[index] ?? [])].sort((a, b) => a - b).map((other) => `feat-${other + 1}`),
  }));
  const last = features.at(-1);
  if (last && spec.dropped.length > 0) {
    last.description += `\nNot to be built: ${spec.dropped.map(({ id }) => id).join(", ")}.`;
  }
  if (request !== undefined && !standsApart(request)) {
    const label = features.length === 1 ? "The request" : "The whole request, of which this is one part";
    for (const feature of features) feature.description += `\n\n${label}: ${request}`;
  }
  if (request !== undefined && !sprints && last && features.length === 1 && spec.heading) last.title = spec.heading;
  return { features, diagnostics };
}

function describe({ subject, story, requirements, scenarios, edgeCases }: Group): FeatureDraft {
  const [first] = requirements;
  const shown = new Set(scenarios.flatMap(({ covers }) => covers));
  const told =
    story && scenarios.length === 0
      ? [story.text].filter(saysMoreThanIds)
      : scenarios.map((scenario) => markScenario(scenario, requirements));
  // A requirement that no scenario names is a criterion itself, or nothing would have to prove it.
  const unshown = requirements
    .filter(({ key }) => !shown.has(key))
    .map(({ id, text }) => marked(`${text} (${id})`.trim(), marksFor({ text })));
  const given = [story?.priority, ...requirements.map(({ priority }) => priority)];
  const criteria = [...new Set([...told, ...unshown])];
  return {
    title: plainLine(subject ?? story?.title ?? first?.title ?? (firstSentence(first?.text ?? "") || first?.id) ?? ""),
    description: [
      ...(story ? [story.text || story.title] : []),
      ...requirements.map(({ id, text }) => `${id}: ${text}`),
      ...edgeCases.map((text) => `Edge case: ${text}`),
    ].join("\n"),
    priority: priorities.find((priority) => given.includes(priority)),
    criteria,
  };
}

/** A story that only lists its requirements promises nothing of its own. */
function saysMoreThanIds(text: string): boolean {
  return /\p{L}/u.test(text.replace(/\bFR-?[\w.]+|\b(?:and|to|through|covers|requirements?)\b/gi, ""));
}

/** A scenario is judged as its requirements are, where they agree. */
function markScenario({ text, covers }: Scenario, requirements: Declaration[]): string {
  const inherited = requirements.filter(({ key }) => covers.includes(key)).map(marksFor);
  const [first] = inherited;
  const agreed = inherited.every(({ verify, testKind }) => verify === first?.verify && testKind === first?.testKind);
  return marked(text, {
    verify: (agreed ? first?.verify : undefined) ?? evidentMethod(text),
    testKind: agreed ? first?.testKind : undefined,
    preservesBehaviour: first !== undefined && inherited.every(({ preservesBehaviour }) => preservesBehaviour),
  });
}

function firstSentence(text: string): string {
  const [sentence = ""] = unmarked(text).split(/(?<=[.;]) (?=\p{Lu}|`)/u, 1);
  return sentence.replace(/[.;]$/, "");
}

/** For each group, the places of those that it needs first. Undefined where the document does not say. */
type Order = (Set<number> | undefined)[];

function statedOrder(groups: Group[], file: string): { stated: Order; diagnostics: Diagnostic[] } {
  const homes = new Map(
    groups.flatMap(({ requirements }, index) => requirements.map(({ key }) => [key, index] as const)),
  );
  const needs = groups.map(() => new Set<number>());
  const needed = new Set<number>();
  const diagnostics: Diagnostic[] = [];
  const link = (from: number, to: number): boolean => {
    if (from === to) return true;
    if (needed.has(from) && reaches(needs, to, from)) return false;
    needs[from]?.add(to);
    needed.add(to);
    return true;
  };
  for (const [index, { requirements }] of groups.entries()) {
    for (const { id, dependsOn, block } of requirements) {
      for (const key of dependsOn) {
        const home = homes.get(key);
        if (home !== undefined && link(index, home)) continue;
        const [code, why] =
          home === undefined ? ["unknown_dependency", "is not declared"] : ["dependency_cycle", "would close a cycle"];
        const message = `${id} depends on ${key}, which ${why}; the dependency is left out`;
        diagnostics.push(warning(code, message, { file, line: block.line, fix: "correct or remove it" }));
      }
    }
  }
  return { stated: needs.map((places) => (places.size > 0 ? places : undefined)), diagnostics };
}

/** A group that states nothing follows the one before it, unless that one waits for it. */
function completeOrder(stated: Order): Set<number>[] {
  const needs = stated.map((places) => new Set(places));
  const anyStated = stated.some(Boolean);
  for (const [index, places] of stated.entries()) {
    if (places === undefined && index > 0 && !(anyStated && reaches(needs, index - 1, index)))
      needs[index]?.add(index - 1);
  }
  return needs;
}

function reaches(needs: Set<number>[], from: number, goal: number): boolean {
  const seen = new Set([from]);
  for (const index of seen) for (const next of needs[index] ?? []) seen.add(next);
  return seen.has(goal);
}
