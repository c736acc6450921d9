import path from "node:path";
import { Refusal } from "../formats/diagnostic.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { PlannedWork } from "../formats/sprint/planned-work.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { isSecret } from "../workspace/guarded-paths.js";
import { pathInside, relativePath } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { walkFolder } from "../workspace/walk-folder.js";
import { writeAtomically } from "../workspace/write-atomically.js";

const home = "kitty-specs/";
const ourOwn = ["meta.json", "specproof-progress.json"];

/** The sprints of a spec, and what was written in planning it, by a mission or by another tool. */
export function readPlannedWork(root: string, { metadata }: Spec, all: readonly Sprint[]): PlannedWork {
  const { feature, source } = metadata ?? {};
  const read = (files: string[]) => files.flatMap((file) => readDocument(root, file) ?? []);
  const folder = feature ? pathInside(root, home + feature) : undefined;
  // A feature's folder may have been deleted since.
  const found = folder?.startsWith(home) ? [...walkFolder(path.join(root, folder), () => {})] : [];
  const documents = read(
    found.filter((file) => !ourOwn.includes(path.basename(file))).map((file) => relativePath(root, file)),
  );
  const [plan] = source
    ? read([`${source}/plan.md`, `${source}/design.md`])
    : documents.filter(({ file }) => file === `${folder}/plan.md`);
  return { sprints: all.map(({ id, title }) => ({ id, title })), plan, documents };
}

/** Undefined for what a builder may not or cannot read, such as a picture. */
function readDocument(root: string, file: string): PlannedWork["plan"] {
  const real = pathInside(root, file);
  if (real === undefined || isSecret(file) || isSecret(real)) return undefined;
  try {
    const text = readTextIfPresent(root, file);
    return text === undefined ? undefined : { file, text };
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}

/** Puts the documents at their own paths in a sprint's copy. They are bookkeeping there, so they never land. */
export function placeDocuments(folder: string, planned: PlannedWork | undefined): void {
  for (const { file, text } of planned?.documents ?? []) {
    const target = pathInside(folder, file);
    if (target?.startsWith(home)) writeAtomically(path.join(folder, target), text);
  }
}
