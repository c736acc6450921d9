import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { suggestChoice } from "../formats/rules/suggest-choice.js";
import { slugOf } from "../formats/slug-of.js";
import { listSpecs, type SpecFile } from "../sprints/find-spec.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { insideProject } from "./progress.js";

export const featuresFolder = "kitty-specs";
export const defaultMission = "plan";
export const maxSlugLength = 48;

export interface FeatureFolder {
  name: string;
  /** Project-relative. */
  folder: string;
  title: string;
  mission: string;
  request: string;
  /** `build` made it from one request, which is then one change unless spec.md divides it. */
  byBuild?: boolean;
  ulid?: string;
}

/** The feature with that folder name, path, slug, title, number or ULID. With no handle, the only one. */
export function findFeature(root: string, handle?: string): FeatureFolder {
  const names = featureNames(root);
  const matches = handle === undefined ? names : match(root, names, path.basename(handle.trim()));
  const [name, ...others] = matches;
  if (name !== undefined && others.length === 0) return openFeature(root, name);
  if (name !== undefined) {
    const message = `${handle === undefined ? "there are several features" : `${handle} could be any of`}: ${matches.join(", ")}`;
    throw new Refusal(error("ambiguous_feature", message, { fix: "name one by its folder" }));
  }
  const fix = names.length > 0 ? suggestChoice(handle, names) : 'create one with: specproof new "<title>"';
  throw new Refusal(error("feature_not_found", `there is no feature ${handle ?? "here yet"}`, { fix }));
}

/** The project's features. One that cannot be read is left out, and named in `problems` as a warning. */
export function listFeatures(root: string, problems: Diagnostic[] = []): FeatureFolder[] {
  return featureNames(root).flatMap((name) => {
    try {
      return [openFeature(root, name)];
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      problems.push(...thrown.diagnostics.map((found): Diagnostic => ({ ...found, severity: "warning" })));
      return [];
    }
  });
}

function featureNames(root: string): string[] {
  const home = path.join(root, featuresFolder);
  if (!statSync(home, { throwIfNoEntry: false })?.isDirectory()) return [];
  const isFeature = (name: string): boolean =>
    !name.startsWith(".") && ["meta.json", "spec.md"].some((file) => existsSync(path.join(home, name, file)));
  return readdirSync(home).filter(isFeature).sort();
}

function match(root: string, names: string[], handle: string): string[] {
  if (names.includes(handle)) return [handle];
  const [slug, upper] = [slugOf(handle, maxSlugLength), handle.toUpperCase()];
  const numbered = /^\d+$/.test(handle) ? names.filter((name) => numberOf(name) === Number(handle)) : [];
  if (numbered.length > 0) return numbered;
  const named = names.filter(
    (name) =>
      name.toUpperCase() === upper ||
      name.replace(/^\d{3,}-/, "").replace(/-[0-9A-Z]{8}$/, "") === slug ||
      (upper.length === 8 && name.endsWith(`-${upper}`)),
  );
  if (named.length > 0 || upper.length < 8) return named;
  return listFeatures(root).flatMap(({ name, ulid }) => (ulid?.startsWith(upper) ? [name] : []));
}

export function numberOf(name: string): number | undefined {
  const digits = /^\d{3,15}(?=-)/.exec(name)?.[0];
  return digits === undefined ? undefined : Number(digits);
}

function openFeature(root: string, name: string): FeatureFolder {
  const folder = `${featuresFolder}/${name}`;
  const text = readTextIfPresent(root, `${folder}/meta.json`);
  const meta = text === undefined ? {} : fieldsOf(accept(parseJson(text, `${folder}/meta.json`)));
  const first = (...keys: string[]): string | undefined =>
    keys.map((key) => meta[key]).find((value): value is string => typeof value === "string" && value.trim() !== "");
  const title = first("friendly_name") ?? name;
  return {
    name,
    folder,
    title,
    mission: first("mission_type", "mission") ?? defaultMission,
    request: first("source_description", "description", "purpose_tldr") ?? title,
    ...(meta.created_by === "build" && { byBuild: true }),
    ulid: first("mission_id"),
  };
}

/** The PlanSpec that was written from a feature, if there is one. */
export function specOfFeature(root: string, { name }: FeatureFolder): SpecFile | undefined {
  return listSpecs(root).specs.find(
    ({ text, file }) =>
      text.includes(name) && fieldsOf(fieldsOf(parseJson(text, file).value).metadata).feature === name,
  );
}

/** Fills a template's `$SLOTS` in one pass, so that a request which holds one stays as it was typed. */
export function fillSlots(text: string, feature: FeatureFolder, spec?: SpecFile): string {
  const values: Record<string, string> = {
    ARGUMENTS: feature.request,
    FEATURE_DIR: feature.folder,
    FEATURE: feature.name,
    SPEC_ID: spec?.spec.specId ?? "<spec id>",
    SPEC_FILE: spec?.file ?? "<spec file>",
  };
  return text.replace(/\$([A-Z_]+)\b/g, (slot: string, name: string) => values[name] ?? slot);
}

/** A file of the feature, or "" when there is none. */
export function featureText(root: string, { folder }: FeatureFolder, file: string): string {
  return readTextIfPresent(root, insideProject(root, `${folder}/${file}`)) ?? "";
}
