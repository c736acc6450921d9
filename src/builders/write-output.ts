import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { hashOf } from "../formats/hash-of.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import type { PlanRun } from "./plan/engine/plan-run.js";

/** How the journal names a file's content: its hash, or "" for no file. */
export function versionOf(content: string | Uint8Array | undefined): string {
  return content === undefined ? "" : hashOf(content);
}

/** Writes a step's output, backed up and announced first. False when the file is no longer one that it `replaces`. */
export function writeOutput(
  { folder, journal, taskId }: Pick<PlanRun, "folder" | "journal" | "taskId">,
  { step, file, output, replaces }: { step: number; file: string; output: string; replaces: readonly string[] },
): boolean {
  if (pathInside(folder, file) !== file) return false;
  const current = readBytes(folder, file);
  const version = versionOf(current);
  if (version === output) return true;
  if (!replaces.includes(version)) return false;

  const absolute = path.join(folder, file);
  const before = current && { blob: journal.blobs.keep(current), mode: statSync(absolute).mode & 0o7777 };
  const write = { file, before, after: output, folders: missingFolders(folder, file) };
  journal.announce({ type: "write_announced", task: taskId, step, write });
  writeAtomically(absolute, journal.blobs.bytes(output));
  return true;
}

function missingFolders(root: string, file: string): string[] {
  const parent = path.posix.dirname(file);
  return existsSync(path.join(root, parent)) ? [] : [...missingFolders(root, parent), parent];
}
