import { lstatSync, rmSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { stepOf, taskOf } from "../../journal/run-state.js";
import { readToolEdit, readToolWrite } from "../../models/replies/read-tool-input.js";
import type { Content } from "../../models/replies/reading.js";
import { isProtected } from "../../workspace/guarded-paths.js";
import { bookkeeping, relativePath } from "../../workspace/project-path.js";
import { readBytes, readText, readTextIfPresent } from "../../workspace/read-text.js";
import { generatedFolders } from "../../workspace/snapshot-tree.js";
import type { Job } from "../builder.js";
import { versionOf, writeOutput } from "../write-output.js";
import { isHidden, visiblePath } from "./looking.js";
import { BadCall, defineTool, type Tool } from "./tool.js";

type Place = Pick<Job, "sprint" | "copy" | "journal">;

/** `edit`, `write` and `delete`. What they are given is read as a plan's reply is, and a write is journalled first. */
export function editingTools(job: Place, step: number): Tool[] {
  const { folder } = job.copy;
  function save(file: string, current: string | undefined, read: Content): string {
    if ("problem" in read) throw new BadCall(`${file} was not changed. ${read.problem}`);
    if (read.content === current) throw new BadCall(`${file} is already just so.`);
    const { journal, sprint } = job;
    const write = { step, file, output: journal.blobs.keep(read.content), replaces: [versionOf(current)] };
    if (writeOutput({ folder, journal, taskId: sprint.id }, write)) return "Done.";
    throw new BadCall(`${file} has just been changed by someone else. Read it again.`);
  }
  return [
    defineTool(
      "edit",
      "Replace old, which must be in the file exactly once, with new.",
      { path: z.string(), old: z.string(), new: z.string() },
      async (input) => {
        const file = writablePath(folder, input.path);
        const current = readText(folder, file);
        return save(file, current, await readToolEdit(input, { file, current }));
      },
    ),
    defineTool(
      "write",
      "Create a file, or replace all of it.",
      { path: z.string(), content: z.string() },
      async (input) => {
        const file = writablePath(folder, input.path);
        const { moved } = taskOf(job.journal.run, job.sprint.id);
        // The call was made before a kill, and would undo what has landed since.
        if (moved && !moved.seen && moved.files.includes(file))
          throw new BadCall(`${file} has changed. Read it again.`);
        const current = readTextIfPresent(folder, file);
        return save(file, current, await readToolWrite(input.content, { file, current }));
      },
    ),
    defineTool("delete", "Delete a file.", { path: z.string() }, async (input) => {
      // A link is removed itself, not what it leads to.
      const parent = visiblePath(folder, path.dirname(input.path));
      const absolute = path.join(folder, parent, path.basename(input.path));
      refuseIfGuarded(relativePath(folder, absolute));
      const stats = lstatSync(absolute, { throwIfNoEntry: false });
      if (!stats || stats.isDirectory()) throw new BadCall(`${input.path} is ${stats ? "a folder" : "not there"}.`);
      rmSync(absolute);
      return "Done.";
    }),
  ];
}

/** Whether the open call has had its effect already, as when a kill came between its write and its result. */
export function wasWritten({ sprint, copy, journal }: Place, step: number): boolean {
  const { openWrite } = stepOf(taskOf(journal.run, sprint.id), step);
  return openWrite !== undefined && versionOf(readBytes(copy.folder, openWrite.file)) === openWrite.after;
}

function writablePath(folder: string, named: string): string {
  if (/\p{Cc}|\\|\/$/u.test(named)) throw new BadCall("name a file, with forward slashes.");
  const file = visiblePath(folder, named);
  for (const spelling of [file, relativePath(folder, named)]) refuseIfGuarded(spelling);
  return file;
}

function refuseIfGuarded(file: string): void {
  const parts = file.split("/");
  const isGenerated = parts.some((part) => generatedFolders.includes(part));
  if (isProtected(file) || isHidden(file) || isGenerated || bookkeeping.some((name) => name === parts[0]))
    throw new BadCall(`${file} is not yours to change.`);
}
