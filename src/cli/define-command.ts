import type { Command } from "commander";

export interface SharedFlags {
  json?: boolean;
  project?: string;
}

/** Adds a command with the flags that all share, and the examples that its help ends with. */
export function defineCommand(program: Command, usage: string, description: string, ...examples: string[]): Command {
  return program
    .command(usage)
    .description(description)
    .option("--json", "print one JSON document on stdout")
    .option("--project <folder>", "the project's root (default: found from here)")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  specproof ${example}`).join("\n")}`);
}

/** Fires on the first Ctrl-C or termination, so that work can stop in good order. The second one kills as usual. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  return controller.signal;
}
