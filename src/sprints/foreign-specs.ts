import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import type { SpecContent, SpecTool } from "../formats/feature/read-foreign-spec.js";
import { accept } from "../formats/reading.js";
import type { Criterion } from "../formats/verdict.js";
import { pathInside, relativePath } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";

/** Another tool's spec, where it lies. */
export interface ForeignSpec {
  tool: SpecTool;
  /** Its folder's name. */
  name: string;
  /** Project-relative, like `files`. */
  folder: string;
  files: string[];
}

/** The first group is the spec's folder. */
const places: [SpecTool, RegExp][] = [
  ["kiro", /^((?:.*\/)?\.kiro\/specs\/.+)\/(?:requirements|bugfix)\.md$/],
  ["openspec", /^((?:.*\/)?openspec\/changes\/(?:archive\/)?[^/]+)\/specs\/.+\/spec\.md$/],
  ["openspec", /^((?:.*\/)?openspec\/specs\/.+)\/spec\.md$/],
  ["spec-kit", /^((?:.*\/)?specs\/\d[^/]*)\/spec\.md$/],
];
const homes = ["specs", ".kiro/specs", "openspec/specs", "openspec/changes"];

export function groupForeignSpecs(files: readonly string[]): ForeignSpec[] {
  const found = new Map<string, ForeignSpec>();
  for (const file of files.toSorted()) {
    const [tool, pattern] = places.find(([, place]) => place.test(file)) ?? [];
    const folder = pattern?.exec(file)?.[1];
    if (!tool || !folder) continue;
    found.set(folder, {
      tool,
      name: path.posix.basename(folder),
      folder,
      files: [...(found.get(folder)?.files ?? []), file],
    });
  }
  return [...found.values()];
}

/** OpenSpec's archived changes are left out, since its specs have taken them in. */
export function listForeignSpecs(root: string): ForeignSpec[] {
  const all = groupForeignSpecs(homes.flatMap((home) => markdownUnder(root, home)));
  return all.filter(({ folder }) => !folder.startsWith("openspec/changes/archive/"));
}

/** By the path of its folder or of a file in it, or else by its folder's name. */
export function findForeignSpec(root: string, handle: string, cwd = root): ForeignSpec | undefined {
  const given = [cwd, root].map((from) => path.resolve(from, handle)).find(existsSync);
  if (given !== undefined && pathInside(root, given) !== undefined) {
    const place = relativePath(root, given);
    const isFolder = statSync(given).isDirectory();
    const found = groupForeignSpecs(
      isFolder ? (/(^|\/)(open)?specs?(\/|$)/.test(place) ? markdownUnder(root, place) : []) : [place],
    );
    const own = found.find(({ folder }) => folder === place);
    if (own || found.length > 0) return own ?? theOne(handle, found);
    if (!isFolder) return undefined;
  }
  const named = listForeignSpecs(root).filter(({ name }) => name === handle || /^\d+/.exec(name)?.[0] === handle);
  return named.length > 0 ? theOne(handle, named) : undefined;
}

function theOne(handle: string, [first, ...others]: ForeignSpec[]): ForeignSpec | undefined {
  if (others.length === 0) return first;
  const some = [first, ...others].slice(0, 5).map((one) => one?.folder);
  throw new Refusal(
    error("ambiguous_spec", `${handle} could be ${others.length + 1} specs`, {
      fix: `name one by its folder, such as ${some.join(", ")}`,
    }),
  );
}

function markdownUnder(root: string, folder: string): string[] {
  if (!statSync(path.join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".md")).map((name) => `${folder}/${name.replaceAll(path.sep, "/")}`);
}

type Read = (file: string) => Promise<string | undefined> | string | undefined;

export const readFrom =
  (root: string): Read =>
  (file) =>
    pathInside(root, file) === undefined ? undefined : readTextIfPresent(root, file);

export async function readForeign({ tool, name, files }: ForeignSpec, read: Read): Promise<SpecContent> {
  // The Markdown parser is loaded only now, so that listing stays quick.
  const { readForeignSpec } = await import("../formats/feature/read-foreign-spec.js");
  const texts = await Promise.all(files.map(async (file) => ({ file, text: (await read(file)) ?? "" })));
  const content = readForeignSpec(tool, texts);
  return { ...content, title: content.title || name };
}

/** With no PlanSpec to number them, criteria go by their ids at home. */
export async function foreignCriteria(spec: ForeignSpec, read: Read): Promise<Criterion[]> {
  const [content, { draftSpec }, { readSpec }, { specCriteria }] = await Promise.all([
    readForeign(spec, read),
    import("../formats/spec/draft-spec.js"),
    import("../formats/spec/read-spec.js"),
    import("../formats/spec/list-criteria.js"),
  ]);
  if (content.features.length === 0) return [];
  const draft = draftSpec({ ...content, specId: "spec-20000101-in-place", mode: "brownfield", now: new Date() });
  const seen = new Map<string, number>();
  return specCriteria(accept(readSpec(JSON.stringify(draft), spec.folder)), []).map((criterion) => {
    const source = criterion.source ?? /^NFR-?\d+\w?/.exec(criterion.text)?.[0] ?? criterion.id;
    seen.set(source, (seen.get(source) ?? 0) + 1);
    const id = seen.get(source) === 1 ? source : `${source} (${seen.get(source)})`;
    return { ...criterion, id, source, testIds: /^N?FR/.test(source) ? [[source]] : [] };
  });
}

export function noRequirements({ tool, files, folder }: ForeignSpec): Diagnostic {
  const examples = { "spec-kit": "- **FR-001**: …", openspec: "### Requirement: …", kiro: "### Requirement 1" };
  return error("no_requirements", `${folder} declares no requirement`, {
    file: files[0],
    fix: `start one with: ${examples[tool]}`,
  });
}
