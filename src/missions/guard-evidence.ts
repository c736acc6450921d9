import { Refusal } from "../formats/diagnostic.js";
import type { FrontMatter } from "../formats/mission/read-template.js";
import { isDone } from "../formats/verdict.js";
import { readLastVerdict } from "../journal/last-verdict.js";
import type { SpecFile } from "../sprints/find-spec.js";
import { branchOf, landedSprints } from "../sprints/landed-sprints.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { resolveCommit } from "../workspace/git.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { type FeatureFolder, specOfFeature } from "./find-feature.js";

/** What git and the verifier do not yet show. No status field or report counts. */
export async function guardEvidence(
  root: string,
  feature: FeatureFolder,
  wanted: FrontMatter["evidence"],
): Promise<string[]> {
  const spec = specOfFeature(root, feature);
  if (spec === undefined) return [`the feature has no PlanSpec; run: specproof spec ${feature.name}`];
  const guards = { "sprints-landed": sprintsLanded, verified };
  const faults = await Promise.all(wanted.map((name) => guards[name](root, spec)));
  return faults.filter((fault) => fault !== undefined);
}

async function sprintsLanded(root: string, specFile: SpecFile): Promise<string | undefined> {
  const { specId } = specFile.spec;
  const tips = await Promise.all(["HEAD", `refs/heads/${branchOf(specId)}`].map((name) => resolveCommit(root, name)));
  const histories = await Promise.all(tips.flatMap((tip) => (tip ? [landedSprints(root, specId, tip)] : [])));
  const open = loadSprints(root, specFile, { write: false }).sprints.filter(
    ({ id, inputHash }) => !histories.some((landings) => landings.get(id)?.inputHash === inputHash),
  );
  if (open.length === 0) return undefined;
  return `no commit has landed ${open.map(({ id }) => id).join(", ")} as the spec now stands; run: specproof run ${specId}`;
}

async function verified(root: string, { file }: SpecFile): Promise<string | undefined> {
  const again = `run: specproof verify --spec ${file} --base <the commit before the sprints>`;
  const { record } = readLastVerdict(root);
  if (record?.spec !== file) return `the change has not been verified against its spec; ${again}`;
  if (!isDone(record.verdict)) return `the last verdict is ${record.verdict}; mend what it names, then ${again}`;
  const tree = await snapshotTree(root, { base: record.base, ignore: record.ignored, store: false }).catch(
    (thrown: unknown) => {
      if (!(thrown instanceof Refusal)) throw thrown;
    },
  );
  return tree === record.tree ? undefined : `files have changed since the last verdict; ${again}`;
}
