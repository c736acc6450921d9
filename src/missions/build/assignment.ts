import { readdirSync } from "node:fs";
import path from "node:path";
import { standsApart } from "../../formats/spec/draft-spec.js";
import { readPrompt } from "../../models/read-prompt.js";
import { findFeature, specOfFeature } from "../find-feature.js";
import { type LoadedStep, loadStep } from "../load-step.js";
import { composePrompt, openInput, openStep, openWalk, type Walk } from "../open-walk.js";
import type { Planning } from "./planning.js";

/** What the planner is asked to write in one reply. Paths are project-relative. */
export interface Assignment {
  folder: string;
  /** The one that is due, then any that may come with it. */
  files: string[];
  /** Those that it adds only where they apply. A folder ends in a slash. */
  optional: string[];
  /** The documents that it builds on. */
  earlier: string[];
  /** One for each step. */
  prompts: string[];
  closing: string;
  /** What stands for the request, which is given once. */
  mention: string;
}

/** The prompts of several steps, their documents and a look at the code need about this much. */
const leastWindowForSeveral = 16_000;

export async function assignmentFor(
  { root, request, planner }: Planning,
  { feature: name, file: due, settled }: { feature: string; file: string; settled: string[] },
): Promise<Assignment> {
  const feature = findFeature(root, name);
  const { folder } = feature;
  // A small model loses a request that is far from the question.
  const mention = planner.isSmall && !standsApart(request) ? request : "see “The request”, above.";
  const walk = await openWalk(root, { ...feature, request: mention });
  const ahead = stepsAhead(walk);
  const takesSeveral = !planner.isSmall && planner.contextTokens >= leastWindowForSeveral;
  const steps = takesSeveral ? ahead : ahead.slice(0, 1);
  const pathsOf = (some: LoadedStep[], required: boolean): string[] =>
    some
      .flatMap(({ template }) => template.deliverables)
      .flatMap((one) => (one.required === required ? `${folder}/${one.file}` : []));

  const toCome = pathsOf(ahead, true).filter((file) => !settled.includes(file));
  // A required folder gets one document.
  const files = [...new Set([due, ...(takesSeveral ? toCome : [])])].map((file) => file.replace(/\/$/, "/README.md"));
  const optional = pathsOf(steps, false);
  const offers = (line: string): boolean => !takesSeveral && optional.some((file) => line.startsWith(`- \`${file}\``));
  const prompts = steps.map((step) =>
    composePrompt(walk, step, specOfFeature(root, feature))
      .split("\n")
      .filter((line) => !offers(line))
      .join("\n"),
  );
  const earlier = readdirSync(path.join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".md"))
    .map((entry) => `${folder}/${entry.name}`)
    .filter((file) => file !== due && !toCome.includes(file));
  const names = files.map((file) => file.slice(folder.length + 1));
  const values = { file: files[0] ?? due, request: mention, first: names[0] ?? "", names: names.join(", ") };
  const isOne = !takesSeveral || files.length + optional.length === 1;
  const closing = readPrompt(isOne ? "build/deliverable" : "build/deliverables", values);
  return { folder, files, optional: takesSeveral ? optional : [], earlier, prompts, closing, mention };
}

/** The open step, and those after it for as long as they need only documents. */
function stepsAhead(walk: Walk): LoadedStep[] {
  const { root, mission } = walk;
  const steps: LoadedStep[] = [];
  const open = openStep(walk);
  for (const step of open ? mission.steps.slice(mission.steps.indexOf(open)) : []) {
    if (steps.length > 0 && openInput(walk, step) !== undefined) break;
    const loaded = loadStep(root, mission, step);
    if (steps.length > 0 && loaded.template.evidence.length > 0) break;
    steps.push(loaded);
    if (loaded.template.writes_spec) break;
  }
  return steps;
}
