import type { Command } from "commander";
import type { UndoOutcome } from "../../actions/undo.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addUndoCommand(program: Command): void {
  defineCommand(
    program,
    "undo [run]",
    "take back a plan's files, or a spec's branch",
    "undo",
    "undo plan_discount",
  ).action(async (run: string | undefined, flags: SharedFlags) => {
    const { undo } = await import("../../actions/undo.js");
    await respond(flags, () => undo({ ...flags, run }), render);
  });
}

function render({ ok, runId, restored, keptAs }: UndoOutcome): string {
  if (!ok) return "Nothing was undone.";
  const lines = [
    ...restored.map((file) => `Restored ${file}`),
    `Undid ${runId}.`,
    ...(keptAs ? [`Its commits are kept as ${keptAs}.`] : []),
  ];
  return lines.map((line) => plainLine(line)).join("\n");
}
