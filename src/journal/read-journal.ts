import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
// Naming `z.core` in code would keep all of zod, with its locales, in the bundle.
import { $ZodError } from "zod/v4/core";
import { type Diagnostic, error, messageOf, Refusal } from "../formats/diagnostic.js";
import { eventSchema, type JournalEntry, journalVersion } from "./events.js";
import { beginRun, foldEntry } from "./fold.js";
import type { RunState } from "./run-state.js";

const runsFolder = ".rstack/runs";
export const runFolder = (runId: string): string => `${runsFolder}/${runId}`;
export const journalFile = (runId: string): string => `${runFolder(runId)}/journal.jsonl`;

const stampSchema = z.object({ v: z.number(), at: z.string() });

/** The runs that have a journal, oldest first. RStack's own runs share the folder and have none. */
export function listRunIds(root: string): string[] {
  const found = (file: string): boolean => statSync(path.join(root, file), { throwIfNoEntry: false }) !== undefined;
  if (!found(runsFolder)) return [];
  return readdirSync(path.join(root, runsFolder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && found(journalFile(entry.name)))
    .map(({ name }) => name)
    .sort();
}

/** Folds a run's journal. It is undefined when a kill left not even one whole line. */
export function readRun(root: string, runId: string): RunState | undefined {
  const file = journalFile(runId);
  let run: RunState | undefined;
  for (const [index, line] of linesOf(root, runId).entries()) {
    try {
      const entry = parseEntry(line);
      if (run) foldEntry(run, entry);
      else if (entry.type === "run_started") run = beginRun(runId, entry.at, entry);
      else throw new Error("it does not begin with run_started");
    } catch (thrown) {
      const reason = thrown instanceof $ZodError ? z.prettifyError(thrown) : messageOf(thrown);
      const fix = "use the specproof that wrote it, or start over with --again";
      throw new Refusal(
        error("unreadable_journal", `cannot read the journal: ${reason}`, { file, line: index + 1, fix }),
      );
    }
  }
  return run;
}

/** Every run that can be read, oldest first, and a warning for each that cannot. */
export function readRuns(root: string): { runs: RunState[]; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const runs = listRunIds(root).flatMap((runId) => {
    try {
      return readRun(root, runId) ?? [];
    } catch (thrown) {
      const [cause] = thrown instanceof Refusal ? thrown.diagnostics : [];
      const file = journalFile(runId);
      diagnostics.push({ code: "unreadable_journal", message: messageOf(thrown), file, ...cause, severity: "warning" });
      return [];
    }
  });
  return { runs, diagnostics };
}

/** The lines of a journal that has been folded, and so is known to be sound. */
export function readEntries(root: string, runId: string): JournalEntry[] {
  return linesOf(root, runId).map(parseEntry);
}

/** What follows the last newline is a line torn by a crash. It announced nothing that has happened. */
function linesOf(root: string, runId: string): string[] {
  return readFileSync(path.join(root, journalFile(runId)), "utf8")
    .split("\n")
    .slice(0, -1);
}

function parseEntry(line: string): JournalEntry {
  const data: unknown = JSON.parse(line);
  const stamp = stampSchema.parse(data);
  if (stamp.v > journalVersion) throw new Error(`it has version ${stamp.v}, from a newer specproof`);
  return { ...stamp, ...eventSchema.parse(data) };
}
