import type { Command } from "commander";
import type { RunOptions, RunOutcome } from "../../actions/run.js";
import type { FleetFlags } from "../../fleet/reach-temporal.js";
import type { WorkerOptions } from "../../fleet/serve-fleet.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Listener } from "../../journal/journal.js";
import { defineCommand, interruptSignal, type SharedFlags } from "../define-command.js";
import { addBuilderFlags, addFleetFlags, addRunFlags, withTemporal } from "../flags.js";
import { respond } from "../respond.js";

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
          import("../render-run.js"),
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
  return (await withTemporal(() => import("../../fleet/run-on-fleet.js"))).runOnFleet(options);
}

/** These belong to a run, and come with its order. */
const clientFlags = ["--max-tokens", "--max-usd", "--max-minutes", "--tests-changed", "--allow-change"];

export function addWorkerCommand(program: Command): void {
  const examples = ["worker --temporal localhost:7233", "worker --temporal fleet.internal:7233 --agent claude"];
  const command = defineCommand(program, "worker", "build and land a fleet's sprints, in a clone", ...examples);
  addFleetFlags(addBuilderFlags(command), "Temporal's server (default: TEMPORAL_ADDRESS, else localhost:7233)");
  for (const option of command.options.filter(({ long = "" }) => clientFlags.includes(long))) {
    option.hideHelp();
    command.on(`option:${option.name()}`, () => command.error(`${option.long} belongs to run, not to a worker`));
  }
  command.action(async (flags: SharedFlags & Omit<WorkerOptions, "signal">) => {
    const { describeEntry } = await import("../describe-entry.js");
    const onNotice = (line: string): void => void process.stderr.write(`${plainLine(line)}\n`);
    const listener: Listener = (entry, run) => {
      const line = describeEntry(entry, run);
      if (line && "task" in entry) onNotice(`[${entry.task}] ${line.text}`);
    };
    const serve = async () => {
      const { serveFleet } = await withTemporal(() => import("../../fleet/serve-fleet.js"));
      return serveFleet({ ...flags, signal: interruptSignal(), onNotice, listener });
    };
    await respond(flags, serve, () => "");
  });
}
