import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import path from "node:path";
import { findAdapter } from "../agents/install/adapters.js";
import { type FileEdit, findLauncher, planEdits } from "../agents/install/plan-edits.js";
import { findProject } from "../workspace/find-project.js";
import { withFileLock } from "../workspace/lock.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

interface InstallOptions extends ActionOptions {
  agent: string;
  remove?: boolean;
}

export interface InstallOutcome extends Outcome {
  agent: string;
  changes: { file: string; change: "created" | "updated" | "removed"; diff: string }[];
  /** What is left for the person to do in the agent. */
  next?: string;
}

/** Adds the skill, the MCP entry and the hooks to a project's agent settings. One refused file leaves all untouched. */
export async function install(options: InstallOptions): Promise<InstallOutcome> {
  const root = findProject(options);
  const adapter = findAdapter(options.agent);
  const { launcher, diagnostics } = options.remove ? { launcher: undefined, diagnostics: [] } : findLauncher(root);
  const edits = withFileLock(root, () => {
    const planned = planEdits(root, adapter, launcher);
    for (const { file, after } of planned) {
      if (after === undefined) removeWithEmptyFolders(root, file);
      else writeAtomically(path.join(root, file), after);
    }
    return planned;
  });
  const changes = await Promise.all(edits.map(describe));
  const next = launcher && changes.length > 0 ? adapter.next : undefined;
  return { ...outcome(0, diagnostics), agent: adapter.name, changes, next };
}

async function describe({ file, before, after }: FileEdit): Promise<InstallOutcome["changes"][number]> {
  const { structuredPatch } = await import("diff");
  const { hunks } = structuredPatch(file, file, before ?? "", after ?? "", "", "", { context: 0 });
  const diff = hunks.flatMap(({ lines }) => lines).join("\n");
  return { file, change: before === undefined ? "created" : after === undefined ? "removed" : "updated", diff };
}

function removeWithEmptyFolders(root: string, file: string): void {
  rmSync(path.join(root, file));
  for (let folder = path.dirname(file); folder !== "."; folder = path.dirname(folder)) {
    const absolute = path.join(root, folder);
    if (existsSync(absolute) && readdirSync(absolute).length === 0) rmdirSync(absolute);
  }
}
