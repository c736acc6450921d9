import { canConverse } from "../builders/choose-builder.js";
import { storedPlan } from "../builders/plan/plan-builder.js";
import type { Diagnostic } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { beforeRequest } from "../formats/spec/draft-spec.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { type Sprint, sprintContractSchema } from "../formats/sprint/sprint-contract-schema.js";
import { isEmptyCommit, isEmptyProject } from "../workspace/empty-project.js";
import type { SpecFile } from "./find-spec.js";
import type { Landing } from "./landed-sprints.js";
import { readPlannedWork } from "./planned-work.js";
import { describePreset, guessPreset, serves, warnOfMissingTools } from "./presets.js";
import type { SpecSetting } from "./spec-run.js";

interface Start {
  /** Absent in an empty project that has no commit yet. */
  tip?: string;
  landed: ReadonlyMap<string, Landing>;
}

/** Whether a spec may start from nothing here, with no commit to stand on. */
export function startsEmpty(root: string, { spec, file }: Pick<SpecFile, "spec" | "file">): boolean {
  return spec.mode !== "brownfield" && isEmptyProject(root, file);
}

/**
 * A spec's sprints, after one that sets the project up if it is empty. That one has no contract file: git says whether
 * it is due. Sprints that bring their own plans, and models that only follow plans, start from nothing as they can.
 */
export async function withSetUp(
  { root, wish, models }: Pick<SpecSetting, "root" | "wish"> & Partial<Pick<SpecSetting, "models">>,
  { spec, file }: Pick<SpecFile, "spec" | "file">,
  sprints: Sprint[],
  { tip, landed }: Start,
): Promise<{ sprints: Sprint[]; diagnostics: Diagnostic[] }> {
  const id = `sprint-${spec.specId}-set-up`;
  const isDue =
    !landed.has(id) &&
    spec.mode !== "brownfield" &&
    wish.builder !== "plan" &&
    !sprints.some((sprint) => storedPlan(root, sprint)) &&
    (tip === undefined || (await isEmptyCommit(root, tip, file))) &&
    (wish.builder === "tools" || models === undefined || canConverse(await models.builder()));
  if (!isDue && !landed.has(id)) return { sprints, diagnostics: [] };

  const request = abridge(requestOf(spec));
  const preset = spec.preset ?? guessPreset(request || wordsOf(spec), readPlannedWork(root, spec, []).plan?.text);
  const contract = sprintContractSchema.parse({
    contractId: id,
    specId: spec.specId,
    sprintNumber: 0,
    title: "Set up the project",
    description: "The project installs, starts and runs its tests. It has no feature yet.",
    features: ["set-up"],
    successCriteria: [{ criterionId: "set-up", description: "The tests pass in a clean clone." }],
    generatorNotes: isDue ? await notesFor(sprints, request, preset) : undefined,
  });
  const { title, description } = contract;
  const setUp: Sprint = {
    ...{ id, title, description, contract, dependsOn: [] },
    // It promises nothing of the spec's. The check `project_set_up` judges it.
    criteria: [],
    answers: sprints[0]?.answers ?? [],
    // No change to the spec reopens it.
    inputHash: hashOf("set-up"),
    setUp: { serves: serves(preset) },
  };
  const after = (sprint: Sprint): Sprint => (sprint.dependsOn.length > 0 ? sprint : { ...sprint, dependsOn: [id] });
  return { sprints: [setUp, ...sprints.map(after)], diagnostics: isDue ? warnOfMissingTools(preset) : [] };
}

async function notesFor(sprints: Sprint[], request: string, preset: string | undefined): Promise<string> {
  return [
    `Later commits, which are not yours: ${sprints.map(({ title }) => title).join("; ")}.`,
    request && `### The request, less its long listings\n\n${request}`,
    `### Defaults, where nothing else here says otherwise\n\n${await describePreset(preset)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function requestOf({ features, metadata }: Spec): string {
  return metadata?.request ?? features[0]?.description.split(beforeRequest)[1] ?? "";
}

function wordsOf({ title, description, constraints, techNotes }: Spec): string {
  return [title, description, ...constraints, JSON.stringify(fieldsOf(techNotes).suggestedStack)].join("\n");
}

const longestRequest = 6000;

/** A long request's prose. What makes it long is mostly a schema or a listing, which only the features need. */
export function abridge(request: string): string {
  if (request.length <= longestRequest) return request;
  const prose = request
    .replace(/^```.*\n[\s\S]*?^```$/gm, (block) => (block.length > 1500 ? "(…)" : block))
    .replace(/(?:^[ \t]{2,}.*\n+){12,}/gm, "  (…)\n");
  const half = longestRequest / 2;
  return prose.length <= longestRequest ? prose : `${prose.slice(0, half)}\n(…)\n${prose.slice(-half)}`;
}
