import { readdirSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { reviseSpec } from "../formats/feature/revise-spec.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { draftSpec, type SpecDraft } from "../formats/spec/draft-spec.js";
import { findSpec, listSpecs, newSpecId } from "../sprints/find-spec.js";
import { updateSpec } from "../sprints/update-spec.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes, readText, readTextIfPresent } from "../workspace/read-text.js";
import { writeJson } from "../workspace/write-atomically.js";
import { type FeatureFolder, specOfFeature } from "./find-feature.js";

interface WrittenSpec {
  specId: string;
  /** Project-relative. */
  file: string;
  change: "created" | "updated" | "unchanged";
  diagnostics: Diagnostic[];
}

type Content = Omit<SpecDraft, "specId" | "now">;

/** Turns a feature's spec.md into a PlanSpec, or brings the one that it became up to date. */
export async function writeSpec(root: string, feature: FeatureFolder): Promise<WrittenSpec> {
  const { content, diagnostics } = await readContent(root, feature);
  return withFileLock(root, () => {
    const { file, change } = store(root, feature, content);
    const written = findSpec(root, file);
    return { specId: written.spec.specId, file, change, diagnostics: [...diagnostics, ...written.diagnostics] };
  });
}

async function readContent(
  root: string,
  feature: FeatureFolder,
): Promise<{ content: Content; diagnostics: Diagnostic[] }> {
  const file = `${feature.folder}/spec.md`;
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));
  // The Markdown parser is loaded only now, so that showing a step stays quick.
  const { readFeatureSpec } = await import("../formats/feature/read-feature-spec.js");
  const { draftFeatures } = await import("../formats/feature/draft-features.js");
  const source = readFeatureSpec(readText(root, file), file);
  const { features, diagnostics } = draftFeatures(source, file, feature.byBuild ? feature.request : undefined);
  if (features.length === 0 && source.questions.length === 0) {
    const fix = "add a line such as: - **FR-001**: `fee(3)` returns 6.";
    throw new Refusal(error("no_requirements", `${file} declares no requirement and no user story`, { file, fix }));
  }
  const { constraints, assumptions, outOfScope, questions, entities } = source;
  const content = {
    ...projectMode(root),
    title: feature.title,
    description: source.summary || feature.request,
    features,
    nonFunctionalRequirements: source.nonFunctional,
    constraints,
    assumptions,
    outOfScope,
    questions,
    techNotes: entities.length > 0 ? { dataModel: entities.join("\n") } : undefined,
    metadata: { feature: feature.name },
  };
  return { content, diagnostics: [...source.diagnostics, ...diagnostics] };
}

function store(root: string, feature: FeatureFolder, content: Content): Pick<WrittenSpec, "file" | "change"> {
  const now = new Date();
  const existing = specOfFeature(root, feature);
  if (existing === undefined) refuseBrokenSpec(root, feature);
  const specId = existing?.spec.specId ?? newSpecId(root, feature.title);
  const file = existing?.file ?? `.bober/specs/${specId}.json`;
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));
  const draft = draftSpec({ ...content, specId, now });
  if (existing === undefined) {
    writeJson(path.join(root, file), draft);
    return { file, change: "created" };
  }
  const edits = reviseSpec(accept(parseJson(existing.text, file)), existing.spec, draft);
  updateSpec(root, file, edits);
  return { file, change: edits.length > 0 ? "updated" : "unchanged" };
}

/** A spec of this feature that no longer opens is refused: a second one would leave its answers behind. */
function refuseBrokenSpec(root: string, { name }: FeatureFolder): void {
  const broken = listSpecs(root).diagnostics.find(
    ({ file, code }) => file && code !== "unreadable_file" && readBytes(root, file)?.includes(JSON.stringify(name)),
  );
  if (broken) throw new Refusal({ ...broken, severity: "error" });
}

const configFile = "bober.config.json";
const notCode = /^(?:\.|kitty-specs$|licen[cs]e|specproof\.yaml$|bober\.config\.json$)|\.md$/i;

/** A new spec's mode and preset: those of bober.config.json, else greenfield for a project with no code yet. */
function projectMode(root: string): Pick<SpecDraft, "mode" | "preset"> {
  const text = readTextIfPresent(root, configFile);
  const { mode, preset } = fieldsOf(fieldsOf(text && accept(parseJson(text, configFile))).project);
  const found = readdirSync(root).every((name) => notCode.test(name)) ? "greenfield" : "brownfield";
  return {
    mode: mode === "greenfield" || mode === "brownfield" ? mode : found,
    preset: typeof preset === "string" ? preset : undefined,
  };
}
