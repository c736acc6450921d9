import { readdirSync, statSync } from "node:fs";
import { hashOf } from "../formats/hash-of.js";
import { hasSubstance, readReviewVerdicts, withoutComments } from "../formats/mission/read-deliverable.js";
import type { Deliverable } from "../formats/mission/read-template.js";
import { readBytes, readTextIfPresent } from "../workspace/read-text.js";
import { specScaffold } from "./create-feature.js";
import { type FeatureFolder, featureText, fillSlots } from "./find-feature.js";
import type { LoadedStep } from "./load-step.js";
import { insideProject } from "./progress.js";

/** Why a step's files fall short, in words that tell their author what to write. */
export async function guardDeliverables(root: string, feature: FeatureFolder, step: LoadedStep): Promise<string[]> {
  const scaffolds = [
    specScaffold(feature.title),
    ...step.outlines.flatMap(({ text }) => [text, fillSlots(text, feature)]),
  ];
  const failures: string[] = [];
  for (const deliverable of step.template.deliverables) {
    const fault = await faultOf(root, feature, deliverable, scaffolds);
    if (fault !== undefined) failures.push(`${feature.folder}/${deliverable.file} ${fault}`);
  }
  return failures;
}

/** Changes when the words of a required file do, and not with its line endings. */
export function hashOfDeliverables(root: string, feature: FeatureFolder, { template }: LoadedStep): string {
  const files = template.deliverables
    .filter(({ required }) => required)
    .flatMap(({ file }) => deliveredFiles(root, feature, file));
  return hashOf(JSON.stringify(files.map((file) => readBytes(root, file)?.toString().trim().split(/\s+/))));
}

/** The file itself, or the files in the folder. */
export function deliveredFiles(root: string, { folder }: FeatureFolder, file: string): string[] {
  const start = `${folder}/${file.replace(/\/$/, "")}`;
  const statOf = (name: string) => statSync(insideProject(root, name), { throwIfNoEntry: false });
  if (!statOf(start)?.isDirectory()) return statOf(start) ? [start] : [];
  return readdirSync(insideProject(root, start), { recursive: true, encoding: "utf8" })
    .map((name) => `${start}/${name}`)
    .filter((name) => statOf(name)?.isFile())
    .sort();
}

async function faultOf(
  root: string,
  feature: FeatureFolder,
  { file, required, guard }: Deliverable,
  scaffolds: string[],
): Promise<string | undefined> {
  if (!required) return undefined;
  const files = deliveredFiles(root, feature, file);
  if (files.length === 0) return "does not exist yet";
  const isFilled = (name: string): boolean =>
    name.endsWith(".md")
      ? hasSubstance(readTextIfPresent(root, name) ?? "", scaffolds)
      : readBytes(root, name)?.toString().trim() !== "";
  if (!files.some(isFilled)) return "holds nothing beyond headings and its scaffold";
  if (guard === undefined) return undefined;

  const text = withoutComments(featureText(root, feature, file));
  if (guard === "verdict") {
    if (readReviewVerdicts(text).length === 1) return undefined;
    return "needs exactly one of these, on a line of its own: `Verdict: approved` or `Verdict: changes-requested`";
  }
  const { declaredRequirements } = await import("../formats/feature/read-feature-spec.js");
  if (guard === "declares-requirements") {
    if (declaredRequirements(text).length > 0) return undefined;
    return "declares no requirement; write each on a line such as `- **FR-001**: what must be true`";
  }
  const declared = declaredRequirements(featureText(root, feature, "spec.md"));
  if (declared.length === 0) return "has nothing to cover, since spec.md declares no requirement";
  const { readSprints } = await import("../formats/feature/read-sprints.js");
  const divided = readSprints(text, declared);
  if (divided && "sprints" in divided) return undefined;
  if (divided)
    return `under Sprints: ${divided.faults.join("; ")}. Write each sprint as \`2. Its subject: FR-003, FR-004; after 1\``;
  const named = new Set(text.match(/(?<![a-z0-9])FR[-\u2010-\u2013_]?\d[a-z0-9]*(?:[.-]\d+)*/gi)?.map(normalId));
  const missed = declared.filter((id) => !named.has(normalId(id)) && !namesVerbatim(text, id));
  return missed.length === 0 ? undefined : `does not name ${missed.join(", ")}; say how each is met`;
}

/** FR-001, FR-1 and fr1 are one requirement. */
const normalId = (id: string): string => id.toLowerCase().replace(/^fr[^a-z0-9]?0*/, "");

function namesVerbatim(text: string, id: string): boolean {
  return new RegExp(`(?<![a-z0-9])${id.replace(/[^\w-]/g, "\\$&")}(?![a-z0-9])`, "i").test(text);
}
