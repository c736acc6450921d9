import { readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { versionOf } from "../builders/write-output.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import type { Write } from "../journal/events.js";
import type { Journal } from "../journal/journal.js";
import { taskOf } from "../journal/run-state.js";
import { isProtected } from "../workspace/guarded-paths.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { clearStaging, writeAtomically } from "../workspace/write-atomically.js";

/** Takes back a task's writes, and warns of each file that keeps someone else's edit. It is safe to repeat. */
export function revertWrites(journal: Journal, taskId: string): { restored: string[]; diagnostics: Diagnostic[] } {
  const { root } = journal;
  const { writes } = taskOf(journal.run, taskId);
  const byFile = new Map<string, Write[]>();
  for (const write of writes) {
    if (!byFile.has(write.file)) byFile.set(write.file, []);
    byFile.get(write.file)?.push(write);
  }

  const restored: string[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const [file, history] of byFile) {
    if (revertFile(journal, file, history)) {
      restored.push(file);
      continue;
    }
    const backup = history[0]?.before && path.relative(root, path.join(journal.blobs.folder, history[0].before.blob));
    const fix = backup ? `its text from before the run is in ${backup}` : "the run created it; delete it if you wish";
    diagnostics.push(warning("file_kept", `${file} was edited by someone else, and keeps that edit`, { file, fix }));
  }
  for (const folder of writes.flatMap(({ folders }) => folders).reverse()) removeIfEmpty(root, folder);
  journal.announce({ type: "writes_reverted", task: taskId, restored });
  return { restored, diagnostics };
}

/** Walks back while the file is as a write left it, so it stops at an edit made after or between the writes. */
function revertFile({ root, blobs }: Journal, file: string, history: Write[]): boolean {
  const absolute = path.join(root, file);
  if (pathInside(root, file) !== file || isProtected(file)) return false;
  if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return false;
  clearStaging(absolute);

  let version = versionOf(readBytes(root, file));
  let earliest: Write | undefined;
  for (const write of history.toReversed()) {
    if (write.after !== version) continue;
    earliest = write;
    version = write.before?.blob ?? "";
  }
  if (earliest?.before) writeAtomically(absolute, blobs.bytes(earliest.before.blob), earliest.before.mode);
  else if (earliest) rmSync(absolute);
  return version === (history[0]?.before?.blob ?? "");
}

function removeIfEmpty(root: string, folder: string): void {
  const absolute = path.join(root, folder);
  const isOurs = pathInside(root, folder) === folder && statSync(absolute, { throwIfNoEntry: false })?.isDirectory();
  if (isOurs && readdirSync(absolute).length === 0) rmdirSync(absolute);
}
