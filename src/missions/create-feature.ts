import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ulid } from "ulid";
import { slugOf } from "../formats/slug-of.js";
import { tryGit } from "../workspace/git.js";
import { readAsset } from "../workspace/package-file.js";
import { errorCode } from "../workspace/project-path.js";
import { writeAtomically, writeJson } from "../workspace/write-atomically.js";
import { type FeatureFolder, featuresFolder, maxSlugLength, numberOf } from "./find-feature.js";
import { insideProject, noProgress, writeProgress } from "./progress.js";

export const specScaffold = (title: string): string => `${readAsset("missions/spec-scaffold.md", { title })}\n`;

type Details = Pick<FeatureFolder, "title" | "mission" | "request" | "byBuild">;

/** `beforeClaim` is told each folder name before it is tried. The last is the feature's. */
export async function createFeature(
  root: string,
  details: Details,
  beforeClaim?: (name: string) => void,
): Promise<FeatureFolder> {
  const name = await claimFolder(
    insideProject(root, featuresFolder),
    slugOf(details.title, maxSlugLength),
    beforeClaim,
  );
  return fillFeature(root, name, details);
}

/** Writes the first files of a claimed folder. A spec.md that is already there is kept. */
export async function fillFeature(
  root: string,
  name: string,
  { title, mission, request, byBuild }: Details,
): Promise<FeatureFolder> {
  const branch = await tryGit(root, ["symbolic-ref", "--quiet", "--short", "HEAD"]);
  const folder = `${featuresFolder}/${name}`;
  writeProgress(root, folder, noProgress);
  writeJson(path.join(root, folder, "meta.json"), {
    created_at: new Date().toISOString(),
    ...(byBuild && { created_by: "build" }),
    friendly_name: title,
    mission,
    mission_id: ulid(),
    mission_number: numberOf(name),
    mission_slug: name,
    mission_type: mission,
    slug: name,
    source_description: request,
    target_branch: branch.stdout.toString().trim() || "main",
  });
  const specFile = path.join(root, folder, "spec.md");
  if (!existsSync(specFile)) writeAtomically(specFile, specScaffold(title));
  return { name, folder, title, mission, request, byBuild };
}

/** Makes the folder and then looks for another with its number. Of two that collide, at least the later steps back. */
async function claimFolder(home: string, slug: string, beforeClaim?: (name: string) => void): Promise<string> {
  mkdirSync(home, { recursive: true });
  for (;;) {
    const number = readdirSync(home).reduce((highest, name) => Math.max(highest, numberOf(name) ?? 0), 0) + 1;
    const name = `${String(number).padStart(3, "0")}-${slug}`;
    beforeClaim?.(name);
    try {
      mkdirSync(path.join(home, name));
      if (!readdirSync(home).some((other) => other !== name && numberOf(other) === number)) return name;
      rmdirSync(path.join(home, name));
    } catch (thrown) {
      if (errorCode(thrown) !== "EEXIST") throw thrown;
    }
    await sleep(Math.random() * 20);
  }
}
