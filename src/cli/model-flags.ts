import { type Command, Option } from "commander";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The parsed values are SettingFlags. They are checked where all settings are, when they are loaded. */
export function addModelFlags(command: Command): Command {
  return (
    command
      .option(
        "--base-url <url>",
        "an OpenAI-compatible server; repeat it for a pool (default: one found running here)",
        collect,
      )
      .option("--model <name>", "a name on the server, a .gguf file or hf:org/repo:quant (default: the loaded one)")
      .option("--api-key-env <variable>", "the variable that holds the server's key", collect)
      .option("--concurrency <count>", "requests at a time (default: the server's slots)")
      .option("--context-tokens <count>", "the model's window (default: what the server reports)")
      .option("--price <in,out>", "US dollars for a million tokens in and out, such as 3,15")
      .option("--planner-base-url <url>", "the planner's server (default: --base-url)", collect)
      .option("--planner-model <name>", "the planner's model, or anthropic:<name> (default: --model)")
      .option("--planner-api-key-env <variable>", "the variable that holds the planner's key", collect)
      .option("--planner-concurrency <count>", "the planner's requests at a time")
      .option("--planner-context-tokens <count>", "the planner's window")
      .option("--planner-price <in,out>", "the planner's price")
      .option("--stronger-base-url <url>", "the server for steps that run out of attempts", collect)
      .option("--stronger-model <name>", "the model for steps that run out of attempts (default: none)")
      .option("--stronger-api-key-env <variable>", "the variable that holds the stronger model's key", collect)
      .option("--stronger-concurrency <count>", "the stronger model's requests at a time")
      .option("--stronger-context-tokens <count>", "the stronger model's window")
      .option("--stronger-price <in,out>", "the stronger model's price")
      .option("--max-tokens <count>", "stop, resumably, once the run has used this many tokens")
      .option("--max-usd <amount>", "stop, resumably, once the run has cost this much; needs a price")
      .option("--max-minutes <minutes>", "stop, resumably, once the run has taken this long")
      // Declared first so that, with neither flag, the value stays unset and the other settings decide.
      .addOption(new Option("--sandbox").hideHelp())
      .option("--no-sandbox", "run gates without a sandbox")
  );
}
