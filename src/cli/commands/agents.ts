import { text } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import type { HookOptions, HookOutcome } from "../../actions/hook.js";
import { outcome } from "../../actions/outcome.js";
import { readHookInput, writeHookAnswer } from "../../agents/hooks/hook-protocol.js";
import { messageOf } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import type { ServerFlags } from "../../mcp/define-tool.js";
import { defineCommand, interruptSignal, type SharedFlags } from "../define-command.js";
import { addAgentFlags, addModelFlags, addPermissionFlags } from "../flags.js";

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
    answer(flags, async (options) => (await import("../../actions/hook.js")).hookStart(options)),
  );
  define("stop", "verify what the session changed, and send the agent back if it fails")
    .option("--budget [seconds]", "how long verifying may take", "120")
    .action((flags: SharedFlags & { budget: string }) =>
      answer(flags, async (options) => {
        const budgetSeconds = Number.parseFloat(flags.budget) === Number(flags.budget) ? Number(flags.budget) : 0;
        if (budgetSeconds <= 0 || budgetSeconds > maxBudgetSeconds) {
          throw new Error(`--budget must be a number of seconds, above 0 and at most ${maxBudgetSeconds}`);
        }
        const { hookStop } = await import("../../actions/hook.js");
        return hookStop({ ...options, budgetSeconds, signal: interruptSignal() });
      }),
    );
}

/** Always exits 0. Whatever goes wrong is told to the person. */
async function answer(flags: SharedFlags, perform: (options: HookOptions) => Promise<HookOutcome>): Promise<void> {
  const input = process.stdin.isTTY ? "" : await text(process.stdin).catch(() => "");
  const { sessionId, turn, cwd, interrupted, dialect } = readHookInput(input);
  let result: HookOutcome = outcome(0);
  try {
    if (!interrupted) result = await perform({ sessionId, turn, cwd, project: flags.project });
  } catch (thrown) {
    result.message = `specproof's hook could not run: ${plainLine(messageOf(thrown), 400)}`;
  }
  // An agent that has no field for the person keeps stderr in its log.
  if (result.message) process.stderr.write(`${result.message}\n`);
  process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : writeHookAnswer(result, dialect)}\n`);
}

/** Clients give up on a call after 60 seconds. */
const longestWait = 55;

export function addMcpCommand(program: Command): void {
  const examples = ["mcp", "mcp --base-url http://localhost:1234/v1 --wait 20"];
  const command = defineCommand(program, "mcp", "serve a coding agent over MCP, on stdio", ...examples)
    .option("--wait <seconds>", "how long a call waits before its work goes on in the background", parseWait, 45)
    .option("--base <revision>", "what verify compares with (default: where this branch left the default one)")
    .option("--allow-test-changes", "in verify, an old test that no longer holds is only a concern")
    .option("--allow-gate-changes", "in verify, run the change's gates instead of the base's")
    .option("--strict", "concerns and warnings fail");
  addPermissionFlags(addModelFlags(addAgentFlags(command))).action(
    async ({ wait, ...flags }: ServerFlags & { wait: number }) => {
      const { serveMcp } = await import("../../mcp/serve-mcp.js");
      await serveMcp({ flags, waitSeconds: wait, signal: interruptSignal() });
    },
  );
}

function parseWait(given: string): number {
  const seconds = Number(given);
  if (seconds > 0 && seconds <= longestWait) return seconds;
  throw new InvalidArgumentError(`Give a number above 0 and up to ${longestWait}.`);
}
