import { isDone } from "../formats/verdict.js";
import type { RunState } from "./run-state.js";

/**
 * What to type after a run, by the journal alone: the one source for its summary, its diagnostics, `status` and
 * builder.json. `checkFreshness` also knows what has happened since.
 */
export function nextCommand(run: RunState): string | undefined {
  if (run.phase === "undone") return undefined;
  // With every sprint landed, only tests that failed before are left, and running again would not mend them.
  const allLanded = run.phase === "ended" && [...run.tasks.values()].every(({ end }) => isDone(end?.verdict));
  if (run.kind === "spec" && (allLanded || isDone(run.verdict))) return `specproof apply ${shellWord(run.subject)}`;
  return isDone(run.verdict) ? undefined : resumeCommand(run);
}

/** Carries a run on with the model and flags that it last had, where a command line gave them. */
export function resumeCommand(run: RunState): string {
  return run.command ?? runCommand(run);
}

/** With none of the flags, which may name a private server or hold an agent's key. */
export function runCommand({ kind, subject, file }: Pick<RunState, "kind" | "subject" | "file">): string {
  return `specproof run ${shellWord(kind === "spec" ? subject : file)}`;
}

export function shellWord(word: string): string {
  return /^[\w./@:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
