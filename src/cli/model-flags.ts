import { type Command, Option } from "commander";

/** The parsed values are SettingFlags. They are checked where all settings are, when they are loaded. */
export function addModelFlags(command: Command): Command {
  return (
    command
      .option("--base-url <url>", "an OpenAI-compatible server (default: one found running here)")
      .option("--model <name>", "a name on the server, a .gguf file or hf:org/repo:quant (default: the loaded one)")
      .option("--api-key-env <variable>", "the variable that holds the server's key")
      .option("--concurrency <count>", "requests at a time (default: the server's slots)")
      .option("--context-tokens <count>", "the model's window (default: what the server reports)")
      .option("--planner-base-url <url>", "the planner's server (default: --base-url)")
      .option("--planner-model <name>", "the planner's model, or anthropic:<name> (default: --model)")
      .option("--planner-api-key-env <variable>", "the variable that holds the planner's key")
      .option("--planner-concurrency <count>", "the planner's requests at a time")
      .option("--planner-context-tokens <count>", "the planner's window")
      // Declared first so that, with neither flag, the value stays unset and the other settings decide.
      .addOption(new Option("--sandbox").hideHelp())
      .option("--no-sandbox", "run gates without a sandbox")
  );
}
