import type { Command } from "commander";
import type { CheckOutcome } from "../../actions/check.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { count } from "../figures.js";
import { paint } from "../paint.js";
import { respond } from "../respond.js";

interface Flags extends SharedFlags {
  strict?: boolean;
  taskId?: string;
  stage?: string[];
}

/** Among more files than this, those that are fine would bury those that are not. */
const mostListed = 10;

export function addCheckCommand(program: Command): void {
  defineCommand(
    program,
    "check [paths...]",
    "validate specs, contracts, plans, missions and settings",
    "check",
    "check plan.json --strict",
    "check builder.json --task-id 004-implementation --stage 07-code",
  )
    .option("--strict", "make every warning an error")
    .option("--task-id <id>", "the task that a builder contract must name")
    .option("--stage <id>", "a stage that it must cover (repeatable)", (id, ids: string[] = []) => [...ids, id])
    .action((paths: string[], flags: Flags) =>
      respond(
        flags,
        async () => (await import("../../actions/check.js")).check({ ...flags, paths, stages: flags.stage }),
        render,
      ),
    );
}

function render({ files, diagnostics }: CheckOutcome): string {
  const width = files.reduce((widest, { format }) => Math.max(widest, format.length), 0);
  const listed = files.length > mostListed ? files.filter(({ ok }) => !ok) : files;
  const lines = listed.map(
    ({ file, format, ok }) =>
      `${ok ? paint("green", "ok  ") : paint("red", "FAIL")}  ${paint("dim", format.padEnd(width))}  ${plainLine(file)}`,
  );
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const totals = [count(files.length, "file"), count(errors, "error"), count(diagnostics.length - errors, "warning")];
  return [...lines, totals.join(", ")].join("\n");
}
