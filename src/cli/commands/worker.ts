import type { Command } from "commander";
import { plainLine } from "../../formats/plain-text.js";
import type { Listener } from "../../journal/journal.js";
import type { WorkerOptions } from "../../temporal/serve-fleet.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addFleetFlags, withTemporal } from "../fleet-flags.js";
import { respond } from "../respond.js";
import { addBuilderFlags } from "../run-flags.js";

/** These belong to a run, and come with its order. */
const clientFlags = ["--max-tokens", "--max-usd", "--max-minutes", "--tests-changed"];

export function addWorkerCommand(program: Command): void {
  const examples = ["worker --temporal localhost:7233", "worker --temporal fleet.internal:7233 --agent claude"];
  const command = defineCommand(program, "worker", "build and land a fleet's sprints, in a clone", ...examples);
  addFleetFlags(addBuilderFlags(command), "Temporal's server (default: TEMPORAL_ADDRESS, else localhost:7233)");
  for (const option of command.options.filter(({ long = "" }) => clientFlags.includes(long))) {
    option.hideHelp();
    command.on(`option:${option.name()}`, () => command.error(`${option.long} belongs to run, not to a worker`));
  }
  command.action(async (flags: SharedFlags & Omit<WorkerOptions, "signal">) => {
    const [{ describeEntry }, { interruptSignal }] = await Promise.all([
      import("../describe-entry.js"),
      import("../interrupt-signal.js"),
    ]);
    const onNotice = (line: string): void => void process.stderr.write(`${plainLine(line)}\n`);
    const listener: Listener = (entry, run) => {
      const line = describeEntry(entry, run);
      if (line && "task" in entry) onNotice(`[${entry.task}] ${line.text}`);
    };
    const serve = async () => {
      const { serveFleet } = await withTemporal(() => import("../../temporal/serve-fleet.js"));
      return serveFleet({ ...flags, signal: interruptSignal(), onNotice, listener });
    };
    await respond(flags, serve, () => "");
  });
}
