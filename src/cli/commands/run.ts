import type { Command } from "commander";
import type { RunOptions, RunOutcome } from "../../actions/run.js";
import type { FleetFlags } from "../../temporal/reach-temporal.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addFleetFlags, withTemporal } from "../fleet-flags.js";
import { respond } from "../respond.js";
import { addRunFlags } from "../run-flags.js";

type Flags = SharedFlags & FleetFlags & Omit<RunOptions, "target"> & { dryRun?: boolean; cancel?: boolean };

export function addRunCommand(program: Command): void {
  const examples = [
    "run spec-20260301-invoices",
    "run spec-20260301-invoices --agent claude",
    "run spec-20260301-invoices --temporal localhost:7233",
    "run plan.json --base-url http://localhost:1234/v1",
  ];
  const command = defineCommand(
    program,
    "run <file-or-id>",
    "run a PlanSpec or a bridge plan, or resume it",
    ...examples,
  );
  addFleetFlags(addRunFlags(command), "have a fleet's workers build the sprints, through this Temporal server")
    .option("--cancel", "stop the run that the fleet has, keeping what has landed")
    .action(async (target: string, flags: Flags) => {
      if (flags.temporal === undefined && (flags.cancel || flags.taskQueue || flags.remote)) {
        command.error("--cancel, --task-queue and --remote need --temporal <address>");
      }
      if (flags.dryRun) {
        const [{ dryRun }, { renderDryRun }] = await Promise.all([
          import("../../actions/dry-run.js"),
          import("../render-dry-run.js"),
        ]);
        return respond(flags, () => dryRun({ ...flags, target }), renderDryRun);
      }
      const [{ renderRun }, { resumingCommand, watchRun }] = await Promise.all([
        import("../render-run.js"),
        import("../watch-run.js"),
      ]);
      await respond(
        flags,
        () => watchRun((watcher) => perform({ ...flags, ...watcher, target, command: resumingCommand() })),
        renderRun,
      );
    });
}

async function perform(options: RunOptions & Flags): Promise<RunOutcome> {
  if (options.temporal === undefined) return (await import("../../actions/run.js")).run(options);
  return (await withTemporal(() => import("../../temporal/run-on-fleet.js"))).runOnFleet(options);
}
