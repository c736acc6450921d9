import type { Command } from "commander";
import type { RunOptions } from "../../actions/run.js";
import { addAgentFlags } from "../agent-flags.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addModelFlags } from "../model-flags.js";
import { respond } from "../respond.js";

export function addRunCommand(program: Command): void {
  const examples = [
    "run spec-20260301-invoices",
    "run spec-20260301-invoices --agent claude",
    "run plan.json --base-url http://localhost:1234/v1",
  ];
  const command = defineCommand(
    program,
    "run <file-or-id>",
    "run a PlanSpec or a bridge plan, or resume it",
    ...examples,
  )
    .option("--again", "start over instead of resuming")
    .option("--dry-run", "check and show what would run; call no model and write nothing")
    .option("--hint <text>", "advice for the model's next attempts")
    .option(
      "--allow-read <file>",
      "let a plan read a secret file (repeatable)",
      (file: string, files: string[] = []) => [...files, file],
    )
    .option("--strict", "exit 1 on concerns");
  addModelFlags(addAgentFlags(command)).action(
    async (target: string, flags: SharedFlags & Omit<RunOptions, "target"> & { dryRun?: boolean }) => {
      if (flags.dryRun) {
        const [{ dryRun }, { renderDryRun }] = await Promise.all([
          import("../../actions/dry-run.js"),
          import("../render-dry-run.js"),
        ]);
        return respond(flags, () => dryRun({ ...flags, target }), renderDryRun);
      }
      const [{ run }, { renderRun }, { watchRun }] = await Promise.all([
        import("../../actions/run.js"),
        import("../render-run.js"),
        import("../watch-run.js"),
      ]);
      await respond(flags, () => watchRun((watcher) => run({ ...flags, ...watcher, target })), renderRun);
    },
  );
}
