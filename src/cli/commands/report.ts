import type { Command } from "commander";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addReportCommand(program: Command): void {
  defineCommand(
    program,
    "report [run]",
    "write up a run for its reviewer",
    "report | gh pr create --title Fees --body-file -",
    "report plan_discount --out report.html",
  )
    .option("--format <format>", "md or html (default: by --out, else md)")
    .option("--out <file>", "write it here instead of printing it")
    .action(async (run: string | undefined, flags: SharedFlags & { format?: string; out?: string }) => {
      const { report } = await import("../../actions/report.js");
      await respond(
        flags,
        () => report({ ...flags, run }),
        ({ text, file }) => text ?? plainLine(`Wrote ${file}`),
        "verbatim",
      );
    });
}
