import path from "node:path";
import { type SpecStatus, type StatusOutcome, status } from "../../actions/status.js";
import { listSpecs } from "../../specs/find-spec.js";
import { viewSpec } from "./view-spec.js";

export interface BoardView extends StatusOutcome {
  /** The name of the project's folder. */
  project: string;
  specs: (SpecStatus & { openQuestions: number })[];
}

export async function viewBoard(root: string): Promise<BoardView> {
  const found = await status({ project: root });
  const open = new Map(listSpecs(root).specs.map((spec) => [spec.file, viewSpec(spec).open.length]));
  const specs = found.specs.map((spec) => ({ ...spec, openQuestions: open.get(spec.file) ?? 0 }));
  return { ...found, project: path.basename(root), specs };
}
