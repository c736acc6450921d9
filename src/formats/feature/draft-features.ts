import { type Diagnostic, warning } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";
import type { FeatureDraft } from "../spec/draft-spec.js";
import { priorities } from "../spec/spec-schema.js";
import { type Group, groupRequirements, subjectsOf } from "./group-requirements.js";
import type { FeatureSpec } from "./read-feature-spec.js";

/** One feature for each group of requirements. Between them they hold every FR id as it was written. */
export function draftFeatures(
  spec: FeatureSpec,
  file: string,
): { features: FeatureDraft[]; diagnostics: Diagnostic[] } {
  const groups = groupRequirements(spec);
  const { needs, diagnostics } = linkGroups(groups, file);
  const features = groups.map((group, index) => ({
    ...describe(group),
    dependencies: [...(needs[index] ?? [])].sort((a, b) => a - b).map((other) => `feat-${other + 1}`),
  }));
  const last = features.at(-1);
  if (last && spec.dropped.length > 0) {
    last.description += `\nNot to be built: ${spec.dropped.map(({ id }) => id).join(", ")}.`;
  }
  return { features, diagnostics };
}

function describe({ story, requirements, scenarios, edgeCases }: Group): FeatureDraft {
  const [first] = requirements;
  const shown = new Set(scenarios.flatMap(({ covers }) => covers));
  const told = story && scenarios.length === 0 ? [story.text] : scenarios.map(({ text }) => text);
  // A requirement that no scenario names is a criterion itself, or nothing would have to prove it.
  const unshown = requirements.filter(({ key }) => !shown.has(key)).map(({ id, text }) => `${text} (${id})`.trim());
  const given = [story?.priority, ...requirements.map(({ priority }) => priority)];
  const criteria = [...new Set([...told, ...unshown])];
  return {
    title: plainLine(story?.title ?? first?.title ?? (first?.text.replace(/\.$/, "") || first?.id) ?? "", 80),
    description: [
      ...(story ? [story.text || story.title] : []),
      ...requirements.map(({ id, text }) => `${id}: ${text}`),
      ...edgeCases.map((text) => `Edge case: ${text}`),
    ].join("\n"),
    priority: priorities.find((priority) => given.includes(priority)),
    criteria,
  };
}

/** Stated dependencies first. Then groups on the same code are put in a row, since in parallel they would collide. */
function linkGroups(groups: Group[], file: string): { needs: Set<number>[]; diagnostics: Diagnostic[] } {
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
  const lastOn = new Map<string, number>();
  for (const [index, { requirements, scenarios }] of groups.entries()) {
    const subjects = requirements.flatMap(subjectsOf);
    const used = scenarios.flatMap(({ covers }) => covers.map((key) => homes.get(key)));
    for (const other of [...subjects.map((subject) => lastOn.get(subject)), ...used]) link(index, other ?? index);
    for (const subject of subjects) lastOn.set(subject, index);
  }
  return { needs, diagnostics };
}

function reaches(needs: Set<number>[], from: number, goal: number): boolean {
  const seen = new Set([from]);
  for (const index of seen) for (const next of needs[index] ?? []) seen.add(next);
  return seen.has(goal);
}
