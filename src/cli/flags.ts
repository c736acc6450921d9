import { type Command, Option } from "commander";

/** The flags of every command that ends in a run. */
export function addRunFlags(command: Command): Command {
  command
    .option("--again", "start over instead of resuming")
    .option("--dry-run", "check and show what would run; call no model and write nothing")
    .option("--hint <text>", "advice for the model's next attempts")
    .addOption(new Option("--deep").hideHelp())
    .option("--no-deep", "do not test a sprint's tests")
    .addOption(offlineOption())
    .option("--strict", "exit 1 on concerns");
  return addBuilderFlags(command);
}

/** Who builds on this machine, and what they may do. */
export function addBuilderFlags(command: Command): Command {
  command.option("--builder <name>", "how a model builds a sprint: tools, plan or auto (default)");
  return addPermissionFlags(addModelFlags(addAgentFlags(command)));
}

export const offlineOption = (): Option => new Option("--offline", "forbid installs, and the addresses of --allow-net");

/** What opens up the environments in which a project's code runs. */
export function addPermissionFlags(command: Command): Command {
  return (
    command
      .option("--allow-net <host[:port]>", "let the project's code reach this address, or all (repeatable)", collect)
      .option("--allow-read <path>", "let it, or a plan, read a secret or outside file (repeatable)", collect)
      // Declared first so that, with neither flag, the value stays unset and the other settings decide.
      .addOption(new Option("--sandbox").hideHelp())
      .option("--no-sandbox", "let it read, change and call all that you can")
  );
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The parsed values are SettingFlags. They are checked where all settings are, when they are loaded. */
export function addModelFlags(command: Command): Command {
  return command
    .optionsGroup("The model:")
    .option(
      "--base-url <url>",
      "an OpenAI-compatible server; repeat it for a pool (default: one found running here)",
      collect,
    )
    .option(
      "--model <name>",
      "a name on the server, PROVIDER:NAME, a .gguf file or hf:org/repo:quant (default: the loaded one)",
    )
    .option("--api-key-env <name>", "the variable that holds the server's key", collect)
    .option("--concurrency <n>", "requests at a time (default: the server's slots)")
    .option("--context-tokens <n>", "the model's window (default: what the server reports)")
    .option("--price <in,out>", "US dollars for a million tokens in and out, such as 3,15 (default: the catalogue's)")
    .option("--temperature <n>", "for every request (default: a hosted model's own)")
    .optionsGroup("The planner, where it is another model:")
    .option("--planner-base-url <url>", "its server (default: --base-url)", collect)
    .option("--planner-model <name>", "its name, or PROVIDER:NAME (default: --model)")
    .option("--planner-api-key-env <name>", "the variable that holds its key", collect)
    .option("--planner-concurrency <n>", "its requests at a time")
    .option("--planner-context-tokens <n>", "its window")
    .option("--planner-price <in,out>", "its price")
    .option("--planner-temperature <n>", "its temperature")
    .optionsGroup("A stronger model, for steps that run out of attempts:")
    .option("--stronger-base-url <url>", "its server", collect)
    .option("--stronger-model <name>", "its name (default: none)")
    .option("--stronger-api-key-env <name>", "the variable that holds its key", collect)
    .option("--stronger-concurrency <n>", "its requests at a time")
    .option("--stronger-context-tokens <n>", "its window")
    .option("--stronger-price <in,out>", "its price")
    .option("--stronger-temperature <n>", "its temperature")
    .optionsGroup("Limits, at which a run stops and can be resumed:")
    .option("--max-tokens <n>", "tokens in and out")
    .option("--max-usd <amount>", "US dollars; needs a hosted model or a --price")
    .option("--max-minutes <n>", "time at work")
    .optionsGroup("Options:");
}

export function addAgentFlags(command: Command): Command {
  return command
    .option(
      "--agent <name-or-command>",
      "a coding agent builds: claude, codex, opencode, …, a command or acp:<command>",
    )
    .option("--planner-agent <name-or-command>", "a coding agent plans (default: --agent)")
    .option("--agent-turns <count>", "an agent's turns at one sprint (default: 3)")
    .option("--agent-minutes <minutes>", "the time limit of one turn (default: 30)")
    .option("--tests-changed <name-or-file>", "an existing test that the builder may change (repeatable)", collect)
    .option(
      "--allow-change <file>",
      "a manifest, setting or old test that piped text may change, or all (repeatable)",
      collect,
    );
}

export function addFleetFlags(command: Command, address: string): Command {
  return command
    .optionsGroup("A fleet:")
    .option("--temporal <address>", address)
    .option("--task-queue <name>", "the queue of this repository's workers (default: specproof)")
    .option("--remote <name>", "the git remote that the client and the workers share (default: origin)");
}

/** Temporal's packages are optional, so their absence is told before a file that imports them is loaded. */
export async function withTemporal<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  (await import("../fleet/require-temporal.js")).requireTemporal();
  return load();
}
