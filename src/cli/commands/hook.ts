import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { HookOptions, HookOutcome } from "../../actions/hook-start.js";
import { outcome } from "../../actions/outcome.js";
import { readHookInput, writeHookAnswer } from "../../agents/hooks/hook-protocol.js";
import { messageOf } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { interruptSignal } from "../interrupt-signal.js";

const maxBudgetSeconds = 86_400;

export function addHookCommand(program: Command): void {
  const hook = program
    .command("hook")
    .description("verify a coding agent's work as each of its turns ends")
    .addHelpText("after", "\nExamples:\n  specproof hook stop < event.json");
  // To an agent exit 2 means "block", so not even a stray word may cause it.
  const define = (name: string, description: string): Command =>
    defineCommand(hook, name, description, `hook ${name} < event.json`).allowUnknownOption().allowExcessArguments();

  define("start", "pin the base for the session named on stdin").action((flags: SharedFlags) =>
    answer(flags, async (options) => (await import("../../actions/hook-start.js")).hookStart(options)),
  );
  define("stop", "verify what the session changed, and send the agent back if it fails")
    .option("--budget [seconds]", "how long verifying may take", "120")
    .action((flags: SharedFlags & { budget: string }) =>
      answer(flags, async (options) => {
        const budgetSeconds = Number.parseFloat(flags.budget) === Number(flags.budget) ? Number(flags.budget) : 0;
        if (budgetSeconds <= 0 || budgetSeconds > maxBudgetSeconds) {
          throw new Error(`--budget must be a number of seconds, above 0 and at most ${maxBudgetSeconds}`);
        }
        const { hookStop } = await import("../../actions/hook-stop.js");
        return hookStop({ ...options, budgetSeconds, signal: interruptSignal() });
      }),
    );
}

/** Always exits 0. Whatever goes wrong is told to the person. */
async function answer(flags: SharedFlags, perform: (options: HookOptions) => Promise<HookOutcome>): Promise<void> {
  const input = process.stdin.isTTY ? "" : await text(process.stdin).catch(() => "");
  const { sessionId, cwd, interrupted, dialect } = readHookInput(input);
  let result: HookOutcome = outcome(0);
  try {
    if (!interrupted) result = await perform({ sessionId, cwd, project: flags.project });
  } catch (thrown) {
    result.message = `specproof's hook could not run: ${plainLine(messageOf(thrown), 400)}`;
  }
  // An agent that has no field for the person keeps stderr in its log.
  if (result.message) process.stderr.write(`${result.message}\n`);
  process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : writeHookAnswer(result, dialect)}\n`);
}
