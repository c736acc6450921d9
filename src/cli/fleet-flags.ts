import type { Command } from "commander";

export function addFleetFlags(command: Command, address: string): Command {
  return command
    .optionsGroup("A fleet:")
    .option("--temporal <address>", address)
    .option("--task-queue <name>", "the queue of this repository's workers (default: specproof)")
    .option("--remote <name>", "the git remote that the client and the workers share (default: origin)");
}

/** Temporal's packages are optional, so their absence is told before a file that imports them is loaded. */
export async function withTemporal<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  (await import("../temporal/require-temporal.js")).requireTemporal();
  return load();
}
