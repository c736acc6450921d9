import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { slugOf } from "../formats/slug-of.js";
import { readSpec } from "../formats/spec/read-spec.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { relativePath } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";

export const specsFolder = ".bober/specs";
export const proofsFolder = ".bober/proofs";

/** A spec's usual place. */
export const specFileOf = (specId: string): string => `${specsFolder}/${specId}.json`;

export interface SpecFile {
  /** Project-relative. */
  file: string;
  text: string;
  spec: Spec;
  diagnostics: Diagnostic[];
}

/** The spec at a path (absolute, or from the project's root), else the one with that id. */
export function findSpec(root: string, idOrPath: string): SpecFile {
  const named = [idOrPath, specFileOf(idOrPath), `${specsFolder}/${idOrPath}`].find((file) =>
    statSync(path.resolve(root, file), { throwIfNoEntry: false })?.isFile(),
  );
  if (named !== undefined) return openSpec(root, relativePath(root, named));

  const { specs, diagnostics } = listSpecs(root);
  const [match, ...others] = specs.filter(({ spec }) => spec.specId === idOrPath);
  if (match === undefined) {
    const ids = specs.map(({ spec }) => spec.specId);
    const fix = ids.length > 0 ? `use one of ${ids.join(", ")}` : `name a spec's file, or put one in ${specsFolder}/`;
    throw new Refusal(error("spec_not_found", `there is no spec ${idOrPath}`, { fix }), diagnostics);
  }
  if (others.length === 0) return match;
  const files = [match, ...others].map(({ file }) => file).join(", ");
  throw new Refusal(error("ambiguous_spec", `${files} all have the id ${idOrPath}`, { fix: "name one by its path" }));
}

/** The project's specs. `diagnostics` names, as warnings, each file that could not be read. */
export function listSpecs(root: string): { specs: SpecFile[]; diagnostics: Diagnostic[] } {
  const specs: SpecFile[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const file of listJsonFiles(root, specsFolder)) {
    try {
      specs.push(openSpec(root, file));
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      const reason = thrown.diagnostics.find(({ severity }) => severity === "error");
      if (reason) diagnostics.push({ file, ...reason, severity: "warning" });
    }
  }
  return { specs, diagnostics };
}

function openSpec(root: string, file: string): SpecFile {
  const text = readText(root, file);
  const reading = readSpec(text, file);
  return {
    file,
    text,
    spec: accept(reading),
    get diagnostics() {
      return reading.diagnostics;
    },
  };
}

/** Project-relative and sorted. A folder that is not there holds none. */
export function listJsonFiles(root: string, folder: string): string[] {
  const absolute = path.join(root, folder);
  if (!statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(absolute)
    .filter((name) => name.endsWith(".json") && !name.startsWith("."))
    .sort()
    .map((name) => `${folder}/${name}`);
}

const longestSlug = 30;

/** spec-YYYYMMDD-slug, with -2, -3 and so on where the project has that id already. */
export function newSpecId(root: string, title: string): string {
  const day = new Date().toISOString().slice(0, 10).replaceAll("-", "");
  const taken = new Set(listSpecs(root).specs.map(({ spec }) => spec.specId));
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? "" : `-${number}`;
    const specId = `spec-${day}-${slugOf(title, longestSlug - suffix.length)}${suffix}`;
    if (!taken.has(specId) && !existsSync(path.join(root, specFileOf(specId)))) return specId;
  }
}

/** The folder of the other tool's spec that this one was made from. */
export function sourceOf({ text, file }: Pick<SpecFile, "text" | "file">): string | undefined {
  const { source } = text.includes('"source"') ? fieldsOf(fieldsOf(parseJson(text, file).value).metadata) : {};
  return typeof source === "string" ? source : undefined;
}
