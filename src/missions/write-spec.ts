import { readdirSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { type PlannedSprint, readSprints } from "../formats/feature/read-sprints.js";
import { fingerprintsOf, reviseSpec } from "../formats/feature/revise-spec.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { plainLine } from "../formats/plain-text.js";
import { accept } from "../formats/reading.js";
import { draftSpec, type SpecDraft, standsApart } from "../formats/spec/draft-spec.js";
import { readSpec } from "../formats/spec/read-spec.js";
import { findSpec, listSpecs, newSpecId, type SpecFile, sourceOf, specFileOf } from "../sprints/find-spec.js";
import { type ForeignSpec, noRequirements, readForeign, readFrom } from "../sprints/foreign-specs.js";
import { updateSpec } from "../sprints/update-spec.js";
import { isEmptyProject } from "../workspace/empty-project.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes, readText, readTextIfPresent } from "../workspace/read-text.js";
import { writeJson } from "../workspace/write-atomically.js";
import { type FeatureFolder, featureText, specOfFeature } from "./find-feature.js";

interface WrittenSpec {
  specId: string;
  /** Project-relative. */
  file: string;
  change: "created" | "updated" | "unchanged";
  diagnostics: Diagnostic[];
}

type Source = FeatureFolder | ForeignSpec;
type Content = Omit<SpecDraft, "specId" | "now">;

/** Turns a feature's spec.md, or another tool's spec, into a PlanSpec, or brings the one that it became up to date. */
export async function writeSpec(root: string, source: Source): Promise<WrittenSpec> {
  const { content, diagnostics } = await readContent(root, source);
  return withFileLock(root, () => {
    const { file, change, warnings } = store(root, source, content);
    const written = findSpec(root, file);
    const all = [...diagnostics, ...warnings, ...written.diagnostics];
    return { specId: written.spec.specId, file, change, diagnostics: all };
  });
}

/** The PlanSpec that a source has become, else the one that it would become. It writes nothing. */
export async function previewSpec(root: string, source: Source): Promise<SpecFile> {
  const existing = specOf(root, source);
  if (existing) return existing;
  const { content, diagnostics } = await readContent(root, source);
  const specId = newSpecId(root, content.title);
  const [file, text] = [specFileOf(specId), JSON.stringify(draftSpec({ ...content, specId, now: new Date() }))];
  return { file, text, spec: accept(readSpec(text, file)), diagnostics };
}

async function readContent(root: string, source: Source): Promise<{ content: Content; diagnostics: Diagnostic[] }> {
  if ("tool" in source) {
    const { diagnostics, ...read } = await readForeign(source, readFrom(root));
    if (read.features.length === 0) throw new Refusal(noRequirements(source), diagnostics);
    return { content: { ...projectMode(root), ...read, metadata: { source: source.folder } }, diagnostics };
  }
  const file = `${source.folder}/spec.md`;
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));
  // The Markdown parser is loaded only now, so that showing a step stays quick.
  const { readForeignSpec, readSpecMd, toolOfText } = await import("../formats/feature/read-foreign-spec.js");
  const text = readText(root, file);
  const tool = toolOfText(text);
  const request = source.byBuild ? source.request : undefined;
  const { sprints, warnings } = tool ? { warnings: [] } : await plannedSprints(root, source, text);
  const { diagnostics, ...read } = tool
    ? readForeignSpec(tool, [{ file, text }])
    : readSpecMd({ file, text }, { request, sprints });
  if (read.features.length === 0 && !read.questions?.length) {
    const fix = "add a line such as: - **FR-001**: `fee(3)` returns 6.";
    throw new Refusal(error("no_requirements", `${file} declares no requirement and no user story`, { file, fix }));
  }
  const own = {
    title: source.title,
    description: read.description || (standsApart(source.request) ? source.title : source.request),
    metadata: { feature: source.name, ...(standsApart(source.request) && { request: source.request }) },
  };
  return { content: { ...projectMode(root), ...read, ...own }, diagnostics: [...diagnostics, ...warnings] };
}

/** `spec` works at any step, so a division that the plan's guard would refuse is only passed over. */
async function plannedSprints(
  root: string,
  feature: FeatureFolder,
  specMd: string,
): Promise<{ sprints?: PlannedSprint[]; warnings: Diagnostic[] }> {
  const plan = featureText(root, feature, "plan.md");
  if (!/sprints/i.test(plan)) return { warnings: [] };
  const { declaredRequirements } = await import("../formats/feature/read-feature-spec.js");
  const divided = readSprints(plan, declaredRequirements(specMd));
  if (divided === undefined || "sprints" in divided) return { ...divided, warnings: [] };
  const details = { file: `${feature.folder}/plan.md`, fix: "mend its Sprints section, and run this again" };
  return {
    warnings: [warning("sprints_unused", `the plan's sprints are not used: ${divided.faults.join("; ")}`, details)],
  };
}

function specOf(root: string, source: Source): SpecFile | undefined {
  return "tool" in source
    ? listSpecs(root).specs.find((one) => sourceOf(one) === source.folder)
    : specOfFeature(root, source);
}

function store(
  root: string,
  source: Source,
  content: Content,
): Pick<WrittenSpec, "file" | "change"> & { warnings: Diagnostic[] } {
  const existing = specOf(root, source);
  if (existing === undefined) refuseBrokenSpec(root, "tool" in source ? source.folder : source.name);
  const specId = existing?.spec.specId ?? newSpecId(root, content.title);
  const file = existing?.file ?? specFileOf(specId);
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));

  const draft = draftSpec({ ...content, specId, now: new Date() });
  if (existing === undefined) {
    writeJson(path.join(root, file), { ...draft, metadata: { ...draft.metadata, drafted: fingerprintsOf(draft) } });
    return { file, change: "created", warnings: [] };
  }
  const { edits, overwritten } = reviseSpec(accept(parseJson(existing.text, file)), existing.spec, draft);
  updateSpec(root, file, edits);
  const fix = `make the edit in ${source.folder}, or again here`;
  const warnings = overwritten.map(({ field, was }) =>
    warning(
      "edit_replaced",
      `${field} was edited here and has changed in ${source.folder} too. It was ${plainLine(JSON.stringify(was) ?? "absent", 2000)}`,
      { file, fix },
    ),
  );
  return { file, change: edits.length > 0 ? "updated" : "unchanged", warnings };
}

/** A spec of this feature that no longer opens is refused: a second one would leave its answers behind. */
function refuseBrokenSpec(root: string, name: string): void {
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
  const found =
    isEmptyProject(root) || readdirSync(root).every((name) => notCode.test(name)) ? "greenfield" : "brownfield";
  return {
    mode: mode === "greenfield" || mode === "brownfield" ? mode : found,
    preset: typeof preset === "string" ? preset : undefined,
  };
}
