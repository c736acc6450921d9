import type { Command } from "commander";
import { addAgentFlags } from "./agent-flags.js";
import { addModelFlags } from "./model-flags.js";

/** The flags of every command that ends in a run. */
export function addRunFlags(command: Command): Command {
  command
    .option("--again", "start over instead of resuming")
    .option("--dry-run", "check and show what would run; call no model and write nothing")
    .option("--hint <text>", "advice for the model's next attempts")
    .option("--strict", "exit 1 on concerns");
  return addBuilderFlags(command);
}

/** Who builds on this machine, and what they may do. */
export function addBuilderFlags(command: Command): Command {
  command
    .option("--builder <name>", "how a model builds a sprint: tools, plan or auto (default)")
    .option(
      "--allow-read <file>",
      "let a plan read a secret file (repeatable)",
      (file: string, files: string[] = []) => [...files, file],
    );
  return addModelFlags(addAgentFlags(command));
}
