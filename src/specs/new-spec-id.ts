import { existsSync } from "node:fs";
import path from "node:path";
import { slugOf } from "../formats/slug-of.js";
import { listSpecs } from "./find-spec.js";

const longestSlug = 30;

/** spec-YYYYMMDD-slug, with -2, -3 and so on where the project has that id already. */
export function newSpecId(root: string, title: string): string {
  const day = new Date().toISOString().slice(0, 10).replaceAll("-", "");
  const taken = new Set(listSpecs(root).specs.map(({ spec }) => spec.specId));
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? "" : `-${number}`;
    const specId = `spec-${day}-${slugOf(title, longestSlug - suffix.length)}${suffix}`;
    if (!taken.has(specId) && !existsSync(path.join(root, ".bober/specs", `${specId}.json`))) return specId;
  }
}
