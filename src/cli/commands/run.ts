import type { Command } from "commander";
import type { RunOptions } from "../../actions/run.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";
import { addRunFlags } from "../run-flags.js";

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
  );
  addRunFlags(command).action(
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
