import type { Command } from "commander";
import type { CleanOptions } from "../../actions/clean.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addCleanCommand(program: Command): void {
  defineCommand(program, "clean", "remove old runs and their copies", "clean", "clean --all --dry-run")
    .option("--older-than <days>", "only runs this old (default: 14, or 0 with --all)", Number)
    .option("--all", "also unfinished runs, their unlanded work, and the project's caches")
    .option("--dry-run", "only list what would go")
    .action(async (flags: SharedFlags & CleanOptions) => {
      const { clean } = await import("../../actions/clean.js");
      await respond(
        flags,
        () => clean(flags),
        ({ removed, kept }) => {
          const total = `Runs ${flags.dryRun ? "to remove" : "removed"}: ${removed.length}. Kept: ${kept.length}.`;
          return [...removed.map((runId) => `  ${plainLine(runId)}`), total].join("\n");
        },
      );
    });
}
